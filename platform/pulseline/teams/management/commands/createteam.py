import json
import os
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser

from pulseline.database import prepare_database
from pulseline.teams.access import Actor
from pulseline.teams.accounts import absolute_url, password_link
from pulseline.teams.scoping import team_scope
from pulseline.teams.services import create_team
from pulseline.teams.tokens import create_token


class Command(BaseCommand):
    help = "Create a team and its owner. The password comes from PULSELINE_OWNER_PASSWORD, else a link is printed."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--owner", required=True, metavar="EMAIL")
        parser.add_argument("--json", action="store_true", help="print only a JSON object, with an API token")

    def handle(self, *, name: str, owner: str, **options: Any) -> None:
        prepare_database()
        password = os.environ.get("PULSELINE_OWNER_PASSWORD")
        try:
            if password:
                validate_password(password)
            membership = create_team(name=name, owner_email=owner, password=password)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        link = None if password else password_link(membership.user)
        if options["json"]:
            with team_scope(membership.team_id):
                _, token = create_token(Actor(membership), name="Made with the team")
            created = {"team_id": membership.team_id, "email": membership.user.email, "token": token, "link": link}
            self.stdout.write(json.dumps(created))
        elif link:
            self.stdout.write(f"Created {name}. {owner} can choose a password, once, within three days:\n  {link}")
        else:
            self.stdout.write(f"Created {name}. {owner} can sign in with the given password at {absolute_url('/')}")
