import django.core.validators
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
            name="PacingPlan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "hr_zone",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="The target",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10),
                        ],
                        verbose_name="heart-rate zone",
                    ),
                ),
                (
                    "temperature_c",
                    models.FloatField(
                        blank=True,
                        help_text="If empty, the athlete’s usual",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-30),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="temperature (°C)",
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
                        verbose_name="rider (kg)",
                    ),
                ),
                (
                    "bike_kg",
                    models.FloatField(
                        default=9.0,
                        validators=[
                            django.core.validators.MinValueValidator(3),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="bike and kit (kg)",
                    ),
                ),
                (
                    "drag_area_m2",
                    models.FloatField(
                        default=0.32,
                        help_text="About 0.23 on a time-trial bike, 0.32 on a road bike, 0.45 upright",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="drag area (m²)",
                    ),
                ),
                (
                    "rolling_resistance",
                    models.FloatField(
                        default=0.005,
                        help_text="About 0.005 on asphalt, 0.012 on gravel",
                        validators=[
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(0.05),
                        ],
                    ),
                ),
                ("sections", models.JSONField(blank=True, default=list)),
                ("intervals", models.JSONField(blank=True, default=list)),
                ("distance_m", models.FloatField(editable=False, null=True)),
                ("altitudes", models.BinaryField(default=b"")),
                ("course_version", models.PositiveSmallIntegerField(default=1, editable=False)),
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
    ]
