import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import athletes.models.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("athletes", "0001_initial"),
        ("forecasting", "0001_initial"),
        ("teams", "0002_cache_table"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("from_athlete", models.BooleanField(editable=False)),
                (
                    "imported_author",
                    models.CharField(editable=False, help_text="As an export named them", max_length=254),
                ),
                ("text", models.TextField(validators=[django.core.validators.MaxLengthValidator(4000)])),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "is_waiting",
                    models.BooleanField(editable=False, help_text="No coach has answered, reviewed or acknowledged it"),
                ),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "ride",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="athletes.ride",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at", "-pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(validators=[django.core.validators.MaxLengthValidator(4000)])),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("alerts", "Alert"), ("comments", "Comment"), ("monday_roster", "Monday roster")],
                        max_length=15,
                    ),
                ),
                ("key", models.CharField(blank=True, max_length=40)),
                ("text", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "still_holds",
                    models.BooleanField(default=False, help_text="An alert is not repeated while its reason lasts"),
                ),
                ("is_read", models.BooleanField(default=False)),
                (
                    "email_due_at",
                    models.DateTimeField(
                        db_index=True, help_text="Empty once it is sent, or if it is not to be", null=True
                    ),
                ),
                (
                    "athlete",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "comment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="coaching.comment"
                    ),
                ),
                (
                    "membership",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.membership"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="PlannedRide",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(validators=[athletes.models.validators.validate_day])),
                (
                    "manual_load",
                    models.FloatField(
                        blank=True,
                        help_text="100 is an hour at threshold, and 0 a rest day. If empty, the plan gives it.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="load",
                    ),
                ),
                ("note", models.CharField(blank=True, help_text="The athlete sees it on the day.", max_length=500)),
                ("plan_name", models.CharField(editable=False, max_length=100)),
                ("intervals", models.JSONField(default=list, editable=False)),
                ("section_ends_m", models.JSONField(default=list, editable=False)),
                ("duration_s", models.PositiveIntegerField(editable=False, null=True)),
                ("weighted_power_w", models.FloatField(editable=False, null=True)),
                ("plan_load", models.FloatField(editable=False, null=True)),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="forecasting.pacingplan",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "ordering": ["date", "pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Preferences",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "alerts",
                    models.CharField(
                        choices=[("email", "App and email"), ("app", "App only"), ("off", "Off")],
                        default="email",
                        max_length=5,
                    ),
                ),
                (
                    "comments",
                    models.CharField(
                        choices=[("email", "App and email"), ("app", "App only"), ("off", "Off")],
                        default="email",
                        max_length=5,
                    ),
                ),
                (
                    "monday_roster",
                    models.CharField(
                        choices=[("email", "App and email"), ("app", "App only"), ("off", "Off")],
                        default="email",
                        max_length=5,
                    ),
                ),
                ("rules_off", models.JSONField(blank=True, default=list)),
                (
                    "resting_hr_rise_bpm",
                    models.PositiveSmallIntegerField(
                        default=6,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(40),
                        ],
                        verbose_name="resting HR up by (bpm)",
                    ),
                ),
                (
                    "hrv_fall_pct",
                    models.PositiveSmallIntegerField(
                        default=20,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="HRV down by (%)",
                    ),
                ),
                (
                    "least_sleep_h",
                    models.FloatField(
                        default=6,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(12),
                        ],
                        verbose_name="sleep under (hours)",
                    ),
                ),
                (
                    "silent_after_days",
                    models.PositiveSmallIntegerField(
                        default=4,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10),
                        ],
                        verbose_name="after (days)",
                    ),
                ),
                (
                    "lowest_form",
                    models.SmallIntegerField(
                        default=-30,
                        validators=[
                            django.core.validators.MinValueValidator(-200),
                            django.core.validators.MaxValueValidator(0),
                        ],
                        verbose_name="under",
                    ),
                ),
                (
                    "highest_ramp",
                    models.PositiveSmallIntegerField(
                        default=8,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="above (a week)",
                    ),
                ),
                (
                    "lowest_load_pct",
                    models.PositiveSmallIntegerField(
                        default=80,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="under (%)",
                    ),
                ),
                (
                    "highest_load_pct",
                    models.PositiveSmallIntegerField(
                        default=120,
                        validators=[
                            django.core.validators.MinValueValidator(100),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="above (%)",
                    ),
                ),
                (
                    "threshold_age_days",
                    models.PositiveSmallIntegerField(
                        default=70,
                        validators=[
                            django.core.validators.MinValueValidator(7),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="older than (days)",
                    ),
                ),
                (
                    "membership",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.membership"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "verbose_name_plural": "preferences",
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Race",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(validators=[athletes.models.validators.validate_day])),
                ("name", models.CharField(max_length=100)),
                (
                    "priority",
                    models.CharField(
                        choices=[("A", "A: a goal of the season"), ("B", "B: important"), ("C", "C: for training")],
                        default="B",
                        max_length=1,
                    ),
                ),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "ordering": ["date", "pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "ride",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="review", to="athletes.ride"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Acknowledgement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "keys",
                    models.JSONField(default=dict, editable=False, help_text="The last day on which each stays quiet"),
                ),
                ("until", models.DateField(editable=False, help_text="The last day on which any of this holds")),
                ("snoozed_until", models.DateField(blank=True, null=True)),
                ("note", models.CharField(blank=True, max_length=200)),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [models.UniqueConstraint(fields=("athlete",), name="one_acknowledgement")],
            },
        ),
        migrations.CreateModel(
            name="CheckIn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(validators=[athletes.models.validators.validate_day])),
                (
                    "sleep_h",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(24),
                        ],
                        verbose_name="sleep (hours)",
                    ),
                ),
                (
                    "resting_hr_bpm",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(25),
                            django.core.validators.MaxValueValidator(130),
                        ],
                        verbose_name="resting HR (bpm)",
                    ),
                ),
                (
                    "hrv_ms",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(3),
                            django.core.validators.MaxValueValidator(400),
                        ],
                        verbose_name="HRV (ms)",
                    ),
                ),
                ("ill", models.BooleanField(default=False)),
                ("injured", models.BooleanField(default=False)),
                ("resting", models.BooleanField(default=False, verbose_name="rest day")),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "verbose_name": "check-in",
                "ordering": ["-date"],
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [models.UniqueConstraint(fields=("athlete", "date"), name="one_check_in_a_day")],
            },
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(fields=["athlete", "created_at"], name="coaching_co_athlete_fc39c7_idx"),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(condition=models.Q(("is_waiting", True)), fields=["athlete"], name="waiting_comments"),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(fields=["membership", "is_read"], name="coaching_no_members_914bef_idx"),
        ),
        migrations.AddIndex(
            model_name="plannedride",
            index=models.Index(fields=["athlete", "date"], name="coaching_pl_athlete_3918e7_idx"),
        ),
        migrations.AddIndex(
            model_name="race",
            index=models.Index(fields=["athlete", "date"], name="coaching_ra_athlete_2ea9fe_idx"),
        ),
    ]
