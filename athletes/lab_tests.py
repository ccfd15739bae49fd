import hashlib
from datetime import date

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile

from athletes import services
from athletes.metrics.summary import lab_summary
from athletes.models import Athlete, LabTest
from athletes.profiles import profile_on
from athletes.recordings.archives import read_limited
from athletes.recordings.columnar import dump_samples
from athletes.recordings.lab_csv import read_lab_test, with_ride_sensors
from athletes.recordings.samples import UnreadableError
from athletes.uploads import file_label
from pulseline import files
from pulseline.teams.locking import team_transaction


def create_lab_test(
    athlete: Athlete, file: File, *, date: date | None = None, protocol: str = "", power_file: File | None = None
) -> LabTest:
    """`power_file` is a ride that was started together with the cart."""
    try:
        content = read_limited(file)
        samples = read_lab_test(content)
    except UnreadableError as error:
        raise ValidationError({"file": str(error)}) from error
    try:
        if power_content := power_file and read_limited(power_file):
            samples = with_ride_sensors(samples, power_content)
    except UnreadableError as error:
        raise ValidationError({"power_file": str(error)}) from error

    date = date or athlete.local_date()
    test = LabTest(
        athlete=athlete,
        date=date,
        protocol=protocol,
        weight_kg=profile_on(athlete, date).weight_kg,
        original_name=file_label(file.name),
        fingerprint=hashlib.sha256(content).hexdigest(),
        **lab_summary(samples),
    )
    with files.new_files(athlete.pk) as store:
        test.original, test.samples_file = store(ContentFile(content)), store(ContentFile(dump_samples(samples)))
        test.power_original = store(ContentFile(power_content)) if power_content else ""
        with team_transaction():
            if twin := LabTest.objects.filter(athlete=athlete, fingerprint=test.fingerprint).first():
                raise ValidationError({"file": f"This file is already stored, as the lab test of {twin.date}."})
            services.save(test)
    return test
