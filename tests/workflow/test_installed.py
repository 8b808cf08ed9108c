"""The package outside its checkout."""

import subprocess
from pathlib import Path

import pytest
from installing import install, install_wheel

pytestmark = pytest.mark.tools


def as_git_address(root, folder):
    """Of a repository with the checkout's files, committed or not."""
    git = ["git", f"--git-dir={folder}", f"--work-tree={root}"]
    subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
    subprocess.run([*git, "add", "--all"], check=True, cwd=root)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, *author, "commit", "--quiet", "-m", "All"], check=True, cwd=root)
    return f"git+{folder.as_uri()}"


def contents(package):
    files = (file for file in package.rglob("*") if file.is_file() and file.suffix != ".pyc")
    return {file.relative_to(package): file.read_bytes() for file in files}


def test_a_wheel_and_a_git_address_install_the_same(root, tmp_path):
    """And from a wheel, `test_demo.py` takes the demo to its report."""
    package = install_wheel(root, tmp_path / "from-wheel")
    from_git = install(as_git_address(root, tmp_path / "all.git"), tmp_path / "from-git")
    assert contents(from_git) == contents(package)
    assert Path("workflow/profiles/slurm/config.yaml") in contents(package)
