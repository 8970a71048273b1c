"""Loaded once by the fork server, so that each worker starts at once."""

import httpcore  # noqa: F401
import pytest  # noqa: F401
import support

import pressonce.destinations.wordpress.xmlrpc.site  # noqa: F401
from pressonce.destinations.http import _trust
from pressonce.ledger import open_store

_trust(None)
support.new_job()
open_store("sqlite://").write(lambda transaction: None)
