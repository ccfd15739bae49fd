import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import athletes.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("teams", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Athlete",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "sex",
                    models.CharField(
                        blank=True, choices=[("female", "Female"), ("male", "Male")], max_length=6, null=True
                    ),
                ),
                (
                    "birth_year",
                    models.PositiveSmallIntegerField(
                        blank=True, null=True, validators=[athletes.models.validate_birth_year]
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(default="UTC", max_length=64, validators=[athletes.models.validate_time_zone]),
                ),
                ("simulated", models.BooleanField(default=False, editable=False)),
                (
                    "team",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "ordering": ["pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(editable=False, max_length=255)),
                ("file", models.FileField(blank=True, editable=False, upload_to="")),
                (
                    "sport",
                    models.CharField(
                        default="cycling",
                        max_length=40,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[a-z][a-z0-9_]*\\Z", "Name the sport in lower case, such as cycling or running."
                            )
                        ],
                    ),
                ),
                (
                    "start_time",
                    models.DateTimeField(blank=True, null=True, validators=[athletes.models.validate_start]),
                ),
                ("files_total", models.PositiveIntegerField(editable=False, null=True)),
                ("files_done", models.PositiveIntegerField(default=0, editable=False)),
                ("remarks", models.JSONField(default=list, editable=False)),
                ("remarks_total", models.PositiveIntegerField(default=0, editable=False)),
                ("duplicates", models.PositiveIntegerField(default=0, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.job"),
                ),
                (
                    "team",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "membership",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="assignments", to="teams.membership"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [models.UniqueConstraint(fields=("membership", "athlete"), name="assigned_once")],
            },
        ),
        migrations.CreateModel(
            name="LabTest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("original_name", models.CharField(editable=False, max_length=255)),
                ("original", models.FileField(editable=False, upload_to="")),
                ("samples_file", models.FileField(editable=False, upload_to="")),
                ("fingerprint", models.CharField(editable=False, max_length=64)),
                ("date", models.DateField(validators=[athletes.models.validate_day])),
                (
                    "protocol",
                    models.CharField(
                        blank=True, help_text="A description, such as: ramp, 25 W a minute", max_length=200
                    ),
                ),
                (
                    "weight_kg",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(20),
                            django.core.validators.MaxValueValidator(300),
                        ],
                        verbose_name="weight on the day (kg)",
                    ),
                ),
                ("power_original", models.FileField(blank=True, editable=False, upload_to="")),
                ("duration_s", models.BigIntegerField(editable=False)),
                ("peak_vo2_ml_min", models.FloatField(editable=False, null=True)),
                ("peak_power_w", models.FloatField(editable=False, null=True)),
                ("peak_hr_bpm", models.FloatField(editable=False, null=True)),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "ordering": ["-date", "-pk"],
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [
                    models.UniqueConstraint(fields=("athlete", "fingerprint"), name="one_lab_test_per_file")
                ],
            },
        ),
        migrations.CreateModel(
            name="Threshold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(validators=[athletes.models.validate_day], verbose_name="from")),
                (
                    "sport",
                    models.CharField(
                        choices=[("cycling", "Cycling"), ("running", "Running")], default="cycling", max_length=10
                    ),
                ),
                (
                    "ftp_w",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(30),
                            django.core.validators.MaxValueValidator(700),
                        ],
                        verbose_name="threshold power (W)",
                    ),
                ),
                (
                    "threshold_hr_bpm",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(80),
                            django.core.validators.MaxValueValidator(220),
                        ],
                        verbose_name="threshold HR (bpm)",
                    ),
                ),
                (
                    "resting_hr_bpm",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(25),
                            django.core.validators.MaxValueValidator(120),
                        ],
                        verbose_name="resting HR (bpm)",
                    ),
                ),
                (
                    "max_hr_bpm",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(100),
                            django.core.validators.MaxValueValidator(235),
                        ],
                        verbose_name="maximum HR (bpm)",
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
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "ordering": ["-date"],
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [
                    models.UniqueConstraint(fields=("athlete", "sport", "date"), name="one_threshold_a_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="Ride",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("original_name", models.CharField(editable=False, max_length=255)),
                ("original", models.FileField(editable=False, upload_to="")),
                ("samples_file", models.FileField(editable=False, upload_to="")),
                ("fingerprint", models.CharField(editable=False, max_length=64)),
                ("title", models.CharField(blank=True, max_length=200)),
                (
                    "sport",
                    models.CharField(
                        max_length=40,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[a-z][a-z0-9_]*\\Z", "Name the sport in lower case, such as cycling or running."
                            )
                        ],
                    ),
                ),
                ("start_time", models.DateTimeField(validators=[athletes.models.validate_start])),
                (
                    "perceived_effort",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="From 1 (very easy) to 10 (all out)",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10),
                        ],
                    ),
                ),
                ("timer_s", models.PositiveIntegerField(editable=False)),
                ("elapsed_s", models.BigIntegerField(editable=False)),
                ("distance_m", models.FloatField(editable=False, null=True)),
                ("mean_hr_bpm", models.FloatField(editable=False, null=True)),
                ("max_hr_bpm", models.FloatField(editable=False, null=True)),
                ("mean_power_w", models.FloatField(editable=False, null=True)),
                ("weighted_power_w", models.FloatField(editable=False, null=True)),
                ("warnings", models.JSONField(default=list, editable=False)),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="rides",
                        to="athletes.upload",
                    ),
                ),
            ],
            options={
                "ordering": ["-start_time"],
                "abstract": False,
                "base_manager_name": "objects",
                "indexes": [models.Index(fields=["athlete", "start_time"], name="athletes_ri_athlete_1439bb_idx")],
                "constraints": [models.UniqueConstraint(fields=("athlete", "fingerprint"), name="one_ride_per_file")],
            },
        ),
        migrations.CreateModel(
            name="Weight",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(validators=[athletes.models.validate_day])),
                (
                    "weight_kg",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(20),
                            django.core.validators.MaxValueValidator(300),
                        ],
                        verbose_name="weight (kg)",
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
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "ordering": ["-date"],
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [models.UniqueConstraint(fields=("athlete", "date"), name="one_weight_a_day")],
            },
        ),
        migrations.CreateModel(
            name="ZoneSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(validators=[athletes.models.validate_day], verbose_name="from")),
                (
                    "sport",
                    models.CharField(
                        choices=[("cycling", "Cycling"), ("running", "Running")], default="cycling", max_length=10
                    ),
                ),
                (
                    "power_zones_w",
                    models.JSONField(
                        blank=True,
                        null=True,
                        validators=[athletes.models.validate_bounds],
                        verbose_name="power zones (W)",
                    ),
                ),
                (
                    "hr_zones_bpm",
                    models.JSONField(
                        blank=True,
                        null=True,
                        validators=[athletes.models.validate_bounds],
                        verbose_name="heart-rate zones (bpm)",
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
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "ordering": ["-date"],
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [
                    models.UniqueConstraint(fields=("athlete", "sport", "date"), name="one_zone_set_a_day")
                ],
            },
        ),
    ]
