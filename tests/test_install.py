"""Workstead serves when it is installed away from its checkout."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.server import Server


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr


def built_wheel(source):
    run("uv", "build", "--wheel", "--python", sys.executable, cwd=source)
    [wheel] = source.glob("dist/*.whl")
    return wheel


def git_url(source):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Test", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.fixture
def source(pytestconfig, tmp_path):
    """A copy, since a build leaves files beside its source."""
    checkout, copy = pytestconfig.rootpath, tmp_path / "source"
    litter = shutil.ignore_patterns("__pycache__", "*.egg-info")
    shutil.copytree(checkout / "src", copy / "src", ignore=litter)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(checkout / name, copy)
    return copy


@pytest.mark.parametrize("package", [built_wheel, git_url])
def test_an_installed_workstead_serves(package, source, home, tmp_path, pytestconfig, monkeypatch):
    venv, pins = tmp_path / "venv", pytestconfig.rootpath / "constraints.txt"
    run("uv", "venv", "--python", sys.executable, venv, cwd=tmp_path)
    run("uv", "pip", "install", "--python", venv, "-c", pins, package(source), cwd=tmp_path)
    shutil.rmtree(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tests.support.server.EXECUTABLE", venv / "bin/workstead")

    with Server(home) as server:
        token = re.search(r"export TOKEN=(\S+)", server.stdout)[1]
        answer = server.http.post("/v1/conversations", headers={"Authorization": f"Bearer {token}"})

    assert answer.status_code == 201
    [workspace] = home.glob("users/*/workspace")
    assert (workspace / answer.json()["workdir_path"]).is_dir()
