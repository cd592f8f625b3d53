import secrets
from urllib.parse import urlsplit

import psycopg
import pytest
from psycopg import sql

from tests.retention.harness import App, Retention


@pytest.fixture
def new_app(database_uri):
    """An application that has not made its tables yet."""
    with App(database_uri) as app:
        yield app


@pytest.fixture
def app(new_app):
    return new_app.setup()


@pytest.fixture
def retention(database_uri):
    return Retention(database_uri)


@pytest.fixture
def admin(postgres, database_uri):
    with psycopg.connect(postgres.uri(urlsplit(database_uri).path[1:]), autocommit=True) as admin:
        yield admin


@pytest.fixture
def new_role(postgres, admin):
    def create(password="secret", options=""):
        name = f"Role {secrets.token_hex(4)}"
        create = sql.SQL("CREATE ROLE {} LOGIN PASSWORD {} " + options)
        admin.execute(create.format(sql.Identifier(name), password))
        return f'"{name}"', postgres.uri(admin.info.dbname, name, password)

    return create
