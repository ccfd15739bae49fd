import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("athletes", "0001_initial"),
        ("teams", "0002_cache_table"),
    ]

    operations = [
        migrations.CreateModel(
            name="PersonalModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("forecast", "Heart-rate forecast"),
                            ("drift", "Expected heart rate"),
                            ("gas_exchange", "VO2"),
                            ("ao20", "AO20"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "sport",
                    models.CharField(
                        choices=[("cycling", "Cycling"), ("running", "Running")], default="cycling", max_length=10
                    ),
                ),
                ("trained_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("data_digest", models.CharField(editable=False, max_length=64)),
                ("weights", models.FileField(blank=True, editable=False, upload_to="")),
                ("in_use", models.BooleanField()),
                (
                    "was_used",
                    models.BooleanField(editable=False, help_text="Whether it was put to use while it was the newest"),
                ),
                ("error", models.FloatField(null=True)),
                ("population_error", models.FloatField(null=True)),
                ("baseline_error", models.FloatField(null=True)),
                ("baseline", models.CharField(max_length=100)),
                ("scored_on", models.CharField(max_length=200)),
                ("details", models.JSONField(default=dict)),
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
                "ordering": ["-pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="RideDrift",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("ride_revision", models.PositiveIntegerField(editable=False)),
                ("sums_version", models.PositiveSmallIntegerField()),
                ("sums", models.BinaryField()),
                ("published_sums", models.BinaryField()),
                ("temperature_c", models.FloatField(null=True)),
                ("drift_bpm", models.FloatField(null=True)),
                (
                    "ride",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="drift", to="athletes.ride"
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
            name="RideOxygen",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("ride_revision", models.PositiveIntegerField(editable=False)),
                ("models_digest", models.CharField(editable=False, max_length=64)),
                ("mean_vo2_ml_min", models.FloatField(null=True)),
                ("peak_ao20_ml_min", models.FloatField(null=True)),
                ("hardest_vo2_ml_min", models.FloatField(null=True)),
                ("hardest_hr_bpm", models.FloatField(null=True)),
                ("distribution", models.BinaryField()),
                (
                    "ride",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="oxygen", to="athletes.ride"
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
            name="DriftDay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sport", models.CharField(choices=[("cycling", "Cycling"), ("running", "Running")], max_length=10)),
                ("date", models.DateField()),
                ("drift_bpm", models.FloatField(help_text="Measured minus expected heart rate")),
                ("margin_bpm", models.FloatField(help_text="Half the width of its 80% interval")),
                ("heat_bpm", models.FloatField(help_text="The part of it that the temperature explains")),
                ("indoor_bpm", models.FloatField(help_text="The part that riding indoors, or out, explains")),
                (
                    "low_bpm",
                    models.FloatField(
                        help_text="Four in five normal days in these conditions lie between low and high"
                    ),
                ),
                ("high_bpm", models.FloatField()),
                ("recent_days_bpm", models.JSONField(default=list)),
                ("recent_drift_bpm", models.FloatField(help_text="The mean of the last three riding days", null=True)),
                ("recent_explained_bpm", models.FloatField(null=True)),
                ("alert", models.CharField(choices=[("high", "High"), ("low", "Low")], max_length=4, null=True)),
                (
                    "felt_hard",
                    models.BooleanField(
                        help_text="Whether those days' perceived effort was high for the power", null=True
                    ),
                ),
                (
                    "is_too_variable",
                    models.BooleanField(default=False, help_text="Only a very large change then raises an alert"),
                ),
                (
                    "meter_step_bpm",
                    models.FloatField(help_text="A step in drift since a recent change of power meter", null=True),
                ),
                ("meter_changed_on", models.DateField(null=True)),
                (
                    "trend_bpm",
                    models.FloatField(help_text="The change in heart rate for the same power, over months", null=True),
                ),
                ("trend_margin_bpm", models.FloatField(null=True)),
                ("trend_since", models.DateField(null=True)),
                ("is_trend_clear", models.BooleanField(default=False)),
                (
                    "earlier_trend_bpm",
                    models.FloatField(help_text="A clear trend that there was before the alert began", null=True),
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
                "ordering": ["-date", "sport"],
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [models.UniqueConstraint(fields=("athlete", "date", "sport"), name="one_driftday")],
            },
        ),
        migrations.CreateModel(
            name="LearntDay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sport", models.CharField(choices=[("cycling", "Cycling"), ("running", "Running")], max_length=10)),
                ("date", models.DateField()),
                ("sums_version", models.PositiveSmallIntegerField()),
                ("learnt_s", models.PositiveIntegerField()),
                ("model", models.BinaryField()),
                ("means", models.BinaryField()),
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
                "constraints": [models.UniqueConstraint(fields=("athlete", "date", "sport"), name="one_learntday")],
            },
        ),
        migrations.CreateModel(
            name="LiveRide",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sport", models.CharField(choices=[("cycling", "Cycling"), ("running", "Running")], max_length=10)),
                ("indoor", models.BooleanField()),
                ("received_at", models.DateTimeField()),
                ("samples", models.BinaryField()),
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
                "constraints": [models.UniqueConstraint(fields=("athlete",), name="one_live_ride")],
            },
        ),
    ]
