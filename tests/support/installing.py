"""Installing the package outside its checkout."""

import subprocess
import sys
import sysconfig


def install(source, folder):
    """Its dependencies are this environment's, whose editable agentdebt stays out of sight."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet"]
    subprocess.run([*pip, "--no-deps", source], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return packages / "agentdebt"


def install_wheel(root, folder):
    wheel = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, root]
    subprocess.run(wheel, check=True)
    return install(next(folder.glob("*.whl")), folder)
