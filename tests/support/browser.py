"""Headless Chromium on a server of this machine, with every other address cut off."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def server(*arguments, folder=None):
    """Run Python with these arguments until it prints an address. Give the process and that."""
    command = [sys.executable, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            said = ""
            while not (found := re.search(r"http://127\.0\.0\.1:[1-9]\d*/", said)):
                said += (line := process.stdout.readline())
                assert line, said
            yield process, found[0]
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.communicate(timeout=20)
            finally:
                process.kill()


@contextmanager
def visit(address, path=""):
    """The page, and a list that collects its errors and its requests to any other address."""
    from playwright.sync_api import sync_playwright

    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 1400, "height": 860})
        page.set_default_timeout(60_000)
        page.route(lambda url: not url.startswith(address), refuse)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address + path)
        yield page, faults
