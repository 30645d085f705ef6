"""The client as a user gets it: generated from today's spec, and installed on its own."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib

import msgspec
import pytest

from clients.generate import python
from clients.generate.spec import operations
from tests.support.wheel import built_wheel, run
from workstead.api.app import create_app
from workstead_client import models

USERS_TEST = """
def test_it(workstead_client):
    assert workstead_client.projects.create("Reports").workdir_path == "Reports"
"""


@pytest.fixture(scope="module")
def spec():
    return create_app().openapi()


def test_the_generated_files_are_current(spec):
    expected = python.files(spec)
    stale = [str(path) for path, text in expected.items() if path.read_text("utf-8") != text]
    assert stale == [], "Run `python -m clients.generate`."
    left_over = {path.name for path in python.PACKAGE.glob("_sync/*.py") if path not in expected}
    assert left_over == {"__init__.py", "concurrency.py"}


def test_each_answers_example_fits_its_class(spec):
    examples = [
        (example, getattr(models, name))
        for name, schema in spec["components"]["schemas"].items()
        if hasattr(getattr(models, name, None), "__struct_fields__")
        for example in schema.get("examples", [])
    ]
    assert {type(msgspec.convert(*pair)) for pair in examples} > {models.Run, models.CloudEvent}


def test_a_route_without_a_method_is_reported(spec):
    paths = spec["paths"] | {"/v1/stars": {"get": {"operationId": "list_stars"}}}
    with pytest.raises(LookupError, match="list_stars"):
        operations(spec | {"paths": paths})


def test_no_installer_is_sent_to_an_index_for_the_client(pytestconfig):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())
    [requirement] = [it for it in project["dependency-groups"]["dev"] if "workstead" in it]
    assert " @ file:" in requirement


def git_url(source):
    root, author = source.parents[1], ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run("git", "init", cwd=root)
    run("git", "add", ".", cwd=root)
    run("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Test", cwd=root)
    return f"git+{root.as_uri()}#subdirectory=clients/python"


def installed(package, checkout, folder, *others):
    """The `bin` of a new environment that has the client, and not the server."""
    source, venv = folder / "source/clients/python", folder / "venv"
    litter = shutil.ignore_patterns("__pycache__", "*.egg-info", "build", "dist", ".*")
    shutil.copytree(checkout / "clients/python", source, ignore=litter)
    shutil.copy(checkout / "pyproject.toml", folder / "source")
    run("uv", "venv", "--python", sys.executable, venv, cwd=folder)
    install = ["uv", "pip", "install", "--python", venv, "-c", checkout / "constraints.txt"]
    run(*install, package(source), *others, cwd=folder)
    shutil.rmtree(folder / "source")
    return venv / "bin"


def test_the_readmes_code_runs_from_a_git_url(pytestconfig, tmp_path, workstead_server):
    bin = installed(git_url, pytestconfig.rootpath, tmp_path)
    readme = (pytestconfig.rootpath / "clients/python/README.md").read_text()
    given = f"url, service_token = {workstead_server.url!r}, {workstead_server.token!r}\n"
    examples = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    run(bin / "python", "-c", given + "".join(examples), cwd=tmp_path)
    assert list(bin.parent.glob("lib/*/site-packages/workstead_client/py.typed"))
    assert not list(bin.parent.glob("lib/*/site-packages/fastapi"))


def test_the_wheels_fixture_starts_a_server_or_says_what_is_missing(pytestconfig, tmp_path):
    bin = installed(built_wheel, pytestconfig.rootpath, tmp_path, "pytest")
    (tmp_path / "test_mine.py").write_text(USERS_TEST)
    theirs = {"WORKSTEAD_HOME": str(tmp_path / "real"), "WORKSTEAD_DATABASE_URL": "nonsense"}

    def tested(path):
        env = os.environ | theirs | {"PATH": str(path)}
        command = [bin / "pytest", "--basetemp", tmp_path / "scratch"]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout

    assert "Install the `workstead` package" in tested(bin)
    assert "1 passed" in tested(sysconfig.get_path("scripts"))
    assert not (tmp_path / "real").exists()
