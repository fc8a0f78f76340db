"""Prints what roc-validator finds wrong with a crate. It runs in build/validator.

The validator would fetch RO-Crate 1.1's context, so it is given the copy in the rocrate library.
"""

import json
import socket
import sys
from importlib.metadata import distribution

from requests import Response
from rocrate_validator import services
from rocrate_validator.utils.http import HttpRequester

CONTEXT = "https://w3id.org/ro/crate/1.1/context"
TEXT = distribution("rocrate").locate_file("rocrate/data/ro-crate.jsonld").read_bytes()
assert json.loads(TEXT)["@id"] == CONTEXT
attempts = []


def refuse(*arguments, **_):
    attempts.append(repr(arguments))
    raise OSError("offline")


def get(_, url, **options):
    if url != CONTEXT:
        refuse(url)
    response = Response()
    response.status_code, response._content = 200, TEXT
    response.headers["Content-Type"] = "application/ld+json"
    return response


socket.getaddrinfo = socket.socket.connect = refuse
HttpRequester.get = get
result = services.validate(
    services.ValidationSettings(
        rocrate_uri=sys.argv[1], profile_identifier="workflow-run-crate", no_cache=True
    )
)
found = [issue.message for issue in result.get_issues()]
checks = len(result.executed_checks)
print(
    json.dumps({"passed": result.passed(), "issues": found, "checks": checks, "network": attempts})
)
