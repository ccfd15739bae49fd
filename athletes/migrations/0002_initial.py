import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("athletes", "0001_initial"),
        ("jobs", "0001_initial"),
        ("teams", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="job",
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.job"),
        ),
        migrations.AddField(
            model_name="upload",
            name="team",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
            ),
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
        migrations.AddField(
            model_name="fileresult",
            name="upload",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.upload"
            ),
        ),
        migrations.AddField(
            model_name="usage",
            name="athlete",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
            ),
        ),
        migrations.AddField(
            model_name="usage",
            name="team",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
            ),
        ),
        migrations.AddField(
            model_name="weight",
            name="athlete",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
            ),
        ),
        migrations.AddField(
            model_name="weight",
            name="team",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
            ),
        ),
        migrations.AddField(
            model_name="zoneset",
            name="athlete",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="athletes.athlete"
            ),
        ),
        migrations.AddField(
            model_name="zoneset",
            name="team",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("membership", "athlete"), name="assigned_once"),
        ),
        migrations.AddConstraint(
            model_name="dailyload",
            constraint=models.UniqueConstraint(fields=("athlete", "date"), name="one_load_a_day"),
        ),
        migrations.AddConstraint(
            model_name="labtest",
            constraint=models.UniqueConstraint(fields=("athlete", "fingerprint"), name="one_lab_test_per_file"),
        ),
        migrations.AddConstraint(
            model_name="revocation",
            constraint=models.UniqueConstraint(fields=("email", "athlete"), name="revoked_once"),
        ),
        migrations.AddField(
            model_name="ridecurves",
            name="team",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="teams.team"
            ),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(fields=["athlete", "start_time"], name="athletes_so_athlete_02022c_idx"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("athlete", "fingerprint"), name="one_source_per_file"),
        ),
        migrations.AddConstraint(
            model_name="standing",
            constraint=models.UniqueConstraint(fields=("athlete",), name="one_standing"),
        ),
        migrations.AddConstraint(
            model_name="threshold",
            constraint=models.UniqueConstraint(fields=("athlete", "sport", "date"), name="one_threshold_a_day"),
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
