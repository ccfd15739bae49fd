import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import pulseline.time_zones


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Team",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("folder", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("is_demo", models.BooleanField(default=False, editable=False)),
                ("is_suspended", models.BooleanField(default=False, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                ("email", models.EmailField(max_length=254, unique=True)),
                ("name", models.CharField(blank=True, help_text="Shown beside your comments", max_length=100)),
                (
                    "units",
                    models.CharField(
                        choices=[("metric", "Metric: km, m, kg, °C"), ("imperial", "Imperial: mi, ft, lb, °F")],
                        default="metric",
                        max_length=8,
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(blank=True, max_length=64, validators=[pulseline.time_zones.validate_time_zone]),
                ),
                ("is_active", models.BooleanField(default=True)),
                ("is_self_made", models.BooleanField(default=False, editable=False)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("owner", "Owner"),
                            ("coach", "Coach"),
                            ("analyst", "Analyst"),
                            ("athlete", "Athlete"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "email",
                    models.EmailField(
                        blank=True, help_text="If empty, whoever opens the link gives their own", max_length=254
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("owner", "Owner"),
                            ("coach", "Coach"),
                            ("analyst", "Analyst"),
                            ("athlete", "Athlete"),
                        ],
                        max_length=10,
                    ),
                ),
                ("nonce", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("athlete_ids", models.JSONField(blank=True, default=list)),
                ("expires_at", models.DateTimeField()),
                ("email_due_at", models.DateTimeField(db_index=True, editable=False, null=True)),
                ("emailed_at", models.DateTimeField(editable=False, null=True)),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.membership"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("created", "Created the team"),
                            ("invited", "Invited"),
                            ("withdrew", "Withdrew an invitation"),
                            ("joined", "Let in"),
                            ("changed_role", "Changed a role"),
                            ("removed", "Removed a member"),
                            ("left", "Left"),
                            ("gave_access", "Gave access"),
                            ("ended_access", "Ended access"),
                            ("revoked", "Revoked access"),
                            ("restored", "Restored access"),
                            ("made_token", "Made a token"),
                            ("revoked_token", "Revoked a token"),
                            ("archived", "Archived"),
                            ("unarchived", "Brought back"),
                            ("exported", "Exported"),
                            ("erased", "Erased"),
                            ("suspended", "Suspended the team"),
                            ("resumed", "Resumed the team"),
                            ("reset_sign_in", "Reset a sign-in"),
                            ("edited", "Edited in the admin"),
                            ("deleted", "Deleted in the admin"),
                        ],
                        max_length=15,
                    ),
                ),
                ("by_email", models.EmailField(blank=True, max_length=254)),
                ("by_role", models.CharField(help_text="A role, operator, or athlete_token", max_length=15)),
                ("email", models.EmailField(blank=True, help_text="Of the person whom it concerns", max_length=254)),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("owner", "Owner"),
                            ("coach", "Coach"),
                            ("analyst", "Analyst"),
                            ("athlete", "Athlete"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "earlier_role",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("owner", "Owner"),
                            ("coach", "Coach"),
                            ("analyst", "Analyst"),
                            ("athlete", "Athlete"),
                        ],
                        max_length=10,
                    ),
                ),
                ("athlete_id", models.BigIntegerField(db_index=True, null=True)),
                ("row", models.CharField(blank=True, help_text="What an operator edited or deleted", max_length=60)),
                (
                    "team",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "verbose_name_plural": "audit log",
                "ordering": ["-pk"],
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("athlete_id", models.BigIntegerField(blank=True, null=True)),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField(blank=True, help_text="Null for never", null=True)),
                (
                    "membership",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.membership"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("user", "team"), name="one_membership_per_team"),
        ),
    ]
