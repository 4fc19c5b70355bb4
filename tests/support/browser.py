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
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MILLISECONDS = 120_000


@contextmanager
def server(*arguments, folder=None, environment=None):
    """Run Python with these arguments until it prints an address. Give the process and that."""
    command = [sys.executable, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, env=environment, **pipes) as process:
        try:
            said = ""
            while not (found := re.search(r"http://127\.0\.0\.1:[1-9]\d*/", said)):
                said += (line := process.stdout.readline())
                assert line, said
            yield process, found[0]
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.communicate(timeout=60)
            finally:
                process.kill()


@contextmanager
def chromium():
    """A browser."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@contextmanager
def visit(browser, address, path="", size=(1440, 900)):
    """A page, and a list that collects its errors and its requests to any other address."""
    faults = []

    def note(request):
        if not request.url.startswith((address, "blob:", "data:")):
            faults.append(request.url)

    with browser.new_context(viewport={"width": size[0], "height": size[1]}) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        context.on("request", note)
        context.on("weberror", lambda event: faults.append(str(event.error)))
        page = context.new_page()
        page.goto(address + path)
        yield page, faults
