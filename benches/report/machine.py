"""Where the figures were measured."""

import os
import platform
import re
import subprocess
import tempfile
from pathlib import Path


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def describe() -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.+)$", cpuinfo, re.M)
    host = "a virtual machine" if re.search(r"\bhypervisor\b", cpuinfo) else "a machine"
    file_system = output_of("df", "--output=fstype", tempfile.gettempdir()).split()[-1]
    return (
        f"Measured on {host} with {os.cpu_count()} cores "
        f"({model[1] if model else 'unnamed'}, {platform.machine()}),\n"
        f"Linux {platform.release().split('-')[0]} and {file_system}, with "
        f"Rust {output_of('rustc', '--version').split()[1]} and Python {platform.python_version()}."
    )
