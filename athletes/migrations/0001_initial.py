import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import athletes.models.validators
import pulseline.time_zones


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("teams", "0002_cache_table"),
    ]

    operations = [
        migrations.CreateModel(
            name="Athlete",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "group",
                    models.CharField(
                        blank=True, help_text="Any name, such as Juniors: the roster filters by it", max_length=50
                    ),
                ),
                ("email", models.EmailField(blank=True, help_text="Where an invitation would go", max_length=254)),
                (
                    "sex",
                    models.CharField(
                        blank=True, choices=[("female", "Female"), ("male", "Male")], max_length=6, null=True
                    ),
                ),
                (
                    "birth_year",
                    models.PositiveSmallIntegerField(
                        blank=True, null=True, validators=[athletes.models.validators.validate_birth_year]
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        default="UTC", max_length=64, validators=[pulseline.time_zones.validate_time_zone]
                    ),
                ),
                ("simulated", models.BooleanField(default=False, editable=False)),
                ("archived", models.BooleanField(default=False, editable=False)),
                (
                    "starting_fitness",
                    models.FloatField(
                        blank=True,
                        help_text="The usual daily load before the first ride",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(300),
                        ],
                    ),
                ),
                (
                    "starting_fatigue",
                    models.FloatField(
                        blank=True,
                        help_text="The same as the fitness if left empty",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(400),
                        ],
                    ),
                ),
                (
                    "starting_date",
                    models.DateField(
                        blank=True,
                        help_text="The curves begin here, or else at the first ride",
                        null=True,
                        validators=[athletes.models.validators.validate_day],
                    ),
                ),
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
            name="Estimate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sport", models.CharField(choices=[("cycling", "Cycling"), ("running", "Running")], max_length=10)),
                ("date", models.DateField()),
                ("until", models.DateField(null=True)),
                ("values", models.JSONField()),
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
                "ordering": ["date"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="LactateTest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(validators=[athletes.models.validators.validate_day])),
                ("title", models.CharField(blank=True, max_length=200)),
                (
                    "sport",
                    models.CharField(
                        choices=[("cycling", "Cycling"), ("running", "Running")], default="cycling", max_length=10
                    ),
                ),
                ("steps", models.JSONField(validators=[athletes.models.validators.validate_steps])),
                (
                    "first_method",
                    models.CharField(
                        choices=[
                            ("baseline", "Baseline + 0.5 mmol/l"),
                            ("log-log", "Log-log (Beaver)"),
                            ("2-mmol", "2 mmol/l"),
                        ],
                        default="baseline",
                        max_length=20,
                        verbose_name="first threshold by",
                    ),
                ),
                (
                    "second_method",
                    models.CharField(
                        choices=[
                            ("modified-dmax", "Modified Dmax (Bishop)"),
                            ("dmax", "Dmax (Cheng)"),
                            ("4-mmol", "4 mmol/l (OBLA)"),
                            ("dickhuth", "Lowest lactate per watt + 1.5 (Dickhuth)"),
                        ],
                        default="modified-dmax",
                        max_length=20,
                        verbose_name="second threshold by",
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
                "ordering": ["-date", "-pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Ride",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(blank=True, max_length=200)),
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
                ("start_time", models.DateTimeField(validators=[athletes.models.validators.validate_start])),
                ("indoor", models.BooleanField(default=False)),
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
                (
                    "feel",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        choices=[(1, "Awful"), (2, "Poor"), (3, "Normal"), (4, "Good"), (5, "Great")],
                        null=True,
                    ),
                ),
                (
                    "manual_load",
                    models.FloatField(
                        blank=True,
                        help_text="Replaces the computed load",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                    ),
                ),
                (
                    "manual_ftp_w",
                    models.FloatField(
                        blank=True,
                        help_text="For this ride only, as at altitude or on another bike",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(30),
                            django.core.validators.MaxValueValidator(700),
                        ],
                        verbose_name="threshold power (W)",
                    ),
                ),
                (
                    "power_meter",
                    models.CharField(
                        blank=True,
                        help_text="From a FIT file, or any name: a new one is compared with the rides before",
                        max_length=60,
                    ),
                ),
                ("use_heart_rate", models.BooleanField(default=True)),
                ("use_power", models.BooleanField(default=True)),
                (
                    "counts_for_bests",
                    models.BooleanField(default=True, verbose_name="counts for best efforts and estimates"),
                ),
                ("samples_name", models.CharField(blank=True, editable=False, max_length=100)),
                ("revision", models.PositiveIntegerField(default=0, editable=False)),
                ("timer_s", models.PositiveIntegerField(editable=False)),
                ("elapsed_s", models.BigIntegerField(editable=False)),
                ("moving_s", models.PositiveIntegerField(editable=False, null=True)),
                ("distance_m", models.FloatField(editable=False, null=True)),
                (
                    "heart_rate_s",
                    models.PositiveIntegerField(default=0, editable=False, help_text="Seconds with a reading"),
                ),
                ("mean_hr_bpm", models.FloatField(editable=False, null=True)),
                ("max_hr_bpm", models.FloatField(editable=False, null=True)),
                ("power_s", models.PositiveIntegerField(default=0, editable=False, help_text="Seconds with a reading")),
                ("mean_power_w", models.FloatField(editable=False, null=True)),
                ("max_power_w", models.FloatField(editable=False, null=True)),
                ("weighted_power_w", models.FloatField(editable=False, null=True)),
                ("work_kj", models.FloatField(editable=False, null=True)),
                ("halves_decoupling_pct", models.FloatField(editable=False, null=True)),
                ("lap_starts_s", models.JSONField(default=list, editable=False)),
                ("notes", models.JSONField(default=list, editable=False)),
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
                "ordering": ["-start_time"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sport", models.CharField(choices=[("cycling", "Cycling"), ("running", "Running")], max_length=10)),
                (
                    "name",
                    models.CharField(
                        choices=[
                            ("ftp_w", "Threshold power"),
                            ("threshold_hr_bpm", "Threshold heart rate"),
                            ("max_hr_bpm", "Maximum heart rate"),
                        ],
                        max_length=20,
                    ),
                ),
                ("value", models.FloatField(help_text="In the unit that ends the name")),
                ("current_value", models.FloatField(help_text="Null if none has been given", null=True)),
                ("date", models.DateField(help_text="From when it would hold")),
                (
                    "decision",
                    models.CharField(
                        choices=[("accepted", "Accepted"), ("rejected", "Rejected")], max_length=8, null=True
                    ),
                ),
                (
                    "settled_ride_id",
                    models.BigIntegerField(help_text="The decision covers all rides up to this id", null=True),
                ),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "ride",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="athletes.ride"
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
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(editable=False, max_length=255)),
                ("file", models.FileField(blank=True, editable=False, upload_to="")),
                ("listing", models.FileField(blank=True, editable=False, upload_to="")),
                ("inner_zips", models.FileField(blank=True, editable=False, upload_to="")),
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
                    models.DateTimeField(blank=True, null=True, validators=[athletes.models.validators.validate_start]),
                ),
                ("files_total", models.PositiveIntegerField(editable=False, null=True)),
                ("files_done", models.PositiveIntegerField(default=0, editable=False)),
                ("is_reading_alone", models.BooleanField(default=False, editable=False)),
                ("counts", models.JSONField(default=dict, editable=False)),
                ("highlights", models.JSONField(default=list, editable=False)),
                ("messages_total", models.PositiveIntegerField(default=0, editable=False)),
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
        migrations.AddField(
            model_name="ride",
            name="upload",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="rides",
                to="athletes.upload",
            ),
        ),
        migrations.CreateModel(
            name="FileResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("failed", "Failed"),
                            ("duplicate", "Duplicate"),
                            ("imported", "Imported"),
                            ("not_an_activity", "Not an activity"),
                        ],
                        max_length=15,
                    ),
                ),
                ("message", models.TextField(blank=True)),
                ("ride_ids", models.JSONField(default=list)),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.upload"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rides", models.PositiveIntegerField()),
                ("timer_s", models.PositiveBigIntegerField()),
                ("size_bytes", models.PositiveBigIntegerField(help_text="Of the rides’ originals and samples")),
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
            },
        ),
        migrations.CreateModel(
            name="Weight",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(validators=[athletes.models.validators.validate_day])),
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
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "ordering": ["-date"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="ZoneSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(validators=[athletes.models.validators.validate_day], verbose_name="from")),
                (
                    "sport",
                    models.CharField(
                        choices=[("cycling", "Cycling"), ("running", "Running")], default="cycling", max_length=10
                    ),
                ),
                (
                    "power_scheme",
                    models.CharField(
                        blank=True, choices=[("coggan", "Coggan"), ("seiler", "Seiler")], max_length=10, null=True
                    ),
                ),
                (
                    "hr_scheme",
                    models.CharField(
                        blank=True,
                        choices=[("coggan", "Coggan"), ("friel", "Friel"), ("seiler", "Seiler")],
                        max_length=10,
                        null=True,
                        verbose_name="heart-rate scheme",
                    ),
                ),
                (
                    "power_zones_w",
                    models.JSONField(
                        blank=True,
                        null=True,
                        validators=[athletes.models.validators.validate_bounds],
                        verbose_name="power zones (W)",
                    ),
                ),
                (
                    "hr_zones_bpm",
                    models.JSONField(
                        blank=True,
                        null=True,
                        validators=[athletes.models.validators.validate_bounds],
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
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "ordering": ["-date"],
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
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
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
            name="DailyLoad",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField()),
                ("load", models.FloatField()),
                ("rides_without_load", models.PositiveIntegerField()),
                ("is_estimated", models.BooleanField(help_text="Whether it rests on an estimated threshold")),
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
                "ordering": ["date"],
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [models.UniqueConstraint(fields=("athlete", "date"), name="one_load_a_day")],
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
                ("date", models.DateField(validators=[athletes.models.validators.validate_day])),
                ("title", models.CharField(blank=True, max_length=200)),
                (
                    "sport",
                    models.CharField(
                        choices=[("cycling", "Cycling"), ("running", "Running")], default="cycling", max_length=10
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
                (
                    "excluded",
                    models.BooleanField(
                        default=False,
                        help_text="For a leaking mask or another fault",
                        verbose_name="leave out of the models",
                    ),
                ),
                (
                    "protocol",
                    models.CharField(
                        blank=True,
                        help_text="If the cart has no power. Such as: 3 min rest, 5 min at 100 W, ramp 25 W/min. Or: 100 W + 30 W every 3 min",
                        max_length=1000,
                        validators=[athletes.models.validators.validate_protocol],
                    ),
                ),
                ("power_original", models.FileField(blank=True, editable=False, upload_to="")),
                ("power_samples_file", models.FileField(blank=True, editable=False, upload_to="")),
                (
                    "offset_s",
                    models.IntegerField(
                        blank=True,
                        help_text="How long after the cart the protocol or the ride began; negative if before. If empty, it is found.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-28800),
                            django.core.validators.MaxValueValidator(28800),
                        ],
                        verbose_name="offset (s)",
                    ),
                ),
                (
                    "vt1_s",
                    models.PositiveIntegerField(
                        blank=True, help_text="Places the first threshold; null detects it", null=True
                    ),
                ),
                (
                    "vt2_s",
                    models.PositiveIntegerField(
                        blank=True, help_text="Places the second threshold; null detects it", null=True
                    ),
                ),
                ("columns", models.JSONField(default=dict, editable=False)),
                ("time_unit", models.CharField(editable=False, max_length=3)),
                ("notes", models.JSONField(default=list, editable=False)),
                ("assumed_kg", models.FloatField(editable=False, null=True)),
                (
                    "found_offset_s",
                    models.IntegerField(editable=False, help_text="Null if VO2 follows the power nowhere", null=True),
                ),
                ("duration_s", models.PositiveIntegerField(editable=False)),
                ("peak_vo2_ml_min", models.FloatField(editable=False, null=True)),
                ("peak_power_w", models.FloatField(editable=False, null=True)),
                ("best_minute_w", models.FloatField(editable=False, null=True)),
                ("peak_hr_bpm", models.FloatField(editable=False, null=True)),
                ("peak_exchange_ratio", models.FloatField(editable=False, null=True)),
                ("has_plateau", models.BooleanField(editable=False, null=True)),
                ("vt1", models.JSONField(editable=False, null=True)),
                ("vt2", models.JSONField(editable=False, null=True)),
                (
                    "efficiency_pct",
                    models.FloatField(editable=False, help_text="Gross, in the hardest aerobic stage", null=True),
                ),
                ("efficiency_at_w", models.FloatField(editable=False, null=True)),
                ("exchange_ratios", models.JSONField(default=list, editable=False)),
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
                "ordering": ["-date", "-pk"],
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [
                    models.UniqueConstraint(fields=("athlete", "fingerprint"), name="one_lab_test_per_file")
                ],
            },
        ),
        migrations.CreateModel(
            name="Revocation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("email", models.EmailField(max_length=254)),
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
                "constraints": [models.UniqueConstraint(fields=("email", "athlete"), name="revoked_once")],
            },
        ),
        migrations.CreateModel(
            name="RideCurves",
            fields=[
                (
                    "ride",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="curves",
                        serialize=False,
                        to="athletes.ride",
                    ),
                ),
                ("version", models.PositiveSmallIntegerField(default=1)),
                ("best_20_min_bpm", models.FloatField(null=True)),
                ("best_30_s_bpm", models.FloatField(null=True)),
                ("power_curves", models.BinaryField()),
                ("hr_distribution", models.BinaryField()),
                ("power_distribution", models.BinaryField()),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "ride curves",
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("original_name", models.CharField(editable=False, max_length=255)),
                ("original", models.FileField(editable=False, upload_to="")),
                ("samples_file", models.FileField(editable=False, upload_to="")),
                ("fingerprint", models.CharField(editable=False, max_length=64)),
                ("shares_original", models.BooleanField(editable=False)),
                ("leg", models.PositiveSmallIntegerField(editable=False)),
                ("size_bytes", models.PositiveIntegerField(editable=False)),
                ("start_time", models.DateTimeField(editable=False)),
                ("end_time", models.DateTimeField(editable=False)),
                ("is_matched", models.BooleanField(editable=False)),
                ("spans_s", models.JSONField(editable=False)),
                ("richness", models.FloatField(editable=False)),
                ("preferred", models.BooleanField(default=False, editable=False)),
                ("title", models.CharField(editable=False, max_length=200)),
                ("sport", models.CharField(editable=False, max_length=40)),
                ("names_sport", models.BooleanField(editable=False)),
                ("indoor", models.BooleanField(editable=False)),
                ("power_meter", models.CharField(editable=False, max_length=60)),
                ("stated_distance_m", models.FloatField(editable=False, null=True)),
                ("lap_starts_s", models.JSONField(editable=False)),
                ("notes", models.JSONField(editable=False)),
                (
                    "athlete",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
                    ),
                ),
                (
                    "ride",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sources", to="athletes.ride"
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
                "ordering": ["-preferred", "-richness", "-fingerprint"],
                "abstract": False,
                "base_manager_name": "objects",
                "indexes": [models.Index(fields=["athlete", "start_time"], name="athletes_so_athlete_02022c_idx")],
                "constraints": [models.UniqueConstraint(fields=("athlete", "fingerprint"), name="one_source_per_file")],
            },
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.DateField()),
                ("fitness", models.FloatField(help_text="On the evening before")),
                ("fatigue", models.FloatField()),
                ("loads", models.JSONField(help_text="Of each day; later days have none")),
                (
                    "settled_on",
                    models.DateField(help_text="Before this day, fitness reads low because it started from zero"),
                ),
                (
                    "new_bests",
                    models.JSONField(help_text="Of those weeks: ride_id, date, duration_s, power_w and before_w"),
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
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [models.UniqueConstraint(fields=("athlete",), name="one_standing")],
            },
        ),
        migrations.CreateModel(
            name="Threshold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(validators=[athletes.models.validators.validate_day], verbose_name="from")),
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
                    "critical_power_w",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(30),
                            django.core.validators.MaxValueValidator(700),
                        ],
                        verbose_name="critical power (W)",
                    ),
                ),
                (
                    "w_prime_j",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1000),
                            django.core.validators.MaxValueValidator(60000),
                        ],
                        verbose_name="W′ (J)",
                    ),
                ),
                (
                    "covers_earlier",
                    models.BooleanField(
                        default=True,
                        help_text="Where no earlier value is given. Otherwise they use estimates.",
                        verbose_name="also for earlier rides",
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
                "ordering": ["-date"],
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [
                    models.UniqueConstraint(fields=("athlete", "sport", "date"), name="one_threshold_a_day")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="ride",
            index=models.Index(fields=["athlete", "start_time", "sport"], name="athletes_ri_athlete_0ded2f_idx"),
        ),
        migrations.AddConstraint(
            model_name="usage",
            constraint=models.UniqueConstraint(fields=("athlete",), name="one_usage"),
        ),
        migrations.AddConstraint(
            model_name="weight",
            constraint=models.UniqueConstraint(fields=("athlete", "date"), name="one_weight_a_day"),
        ),
        migrations.AddConstraint(
            model_name="zoneset",
            constraint=models.UniqueConstraint(fields=("athlete", "sport", "date"), name="one_zone_set_a_day"),
        ),
    ]
