"""Ordinary uses of the system. Each topic prints the same wherever it runs."""

import asyncio
import concurrent.futures
import fcntl
import glob
import mmap
import multiprocessing
import os
import pathlib
import queue
import resource
import select
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import tempfile
import threading
import time
import zipfile


def files():
    folder = pathlib.Path("notes/old")
    folder.mkdir(parents=True)
    note = folder / "a.txt"
    note.write_text("one\ntwo\n")
    note.chmod(0o640)
    os.utime(note, (1000, 2000))
    shutil.copy2(note, "b.txt")
    print(oct(stat.S_IMODE(os.stat("b.txt").st_mode)), os.stat("b.txt").st_mtime)
    shutil.move("b.txt", "notes")
    os.symlink("notes/b.txt", "link")
    os.truncate("link", 4)
    print(os.readlink("link"), pathlib.Path("link").read_text(), sorted(glob.glob("notes/**", recursive=True)))
    with zipfile.ZipFile("notes.zip", "w") as archive:
        archive.writestr("inner", "zipped")
    print(zipfile.ZipFile("notes.zip").read("inner"))
    with sqlite3.connect("db") as database:
        database.execute("create table t as select 42")
        print(database.execute("select * from t").fetchall())
    with tempfile.TemporaryFile() as file, tempfile.NamedTemporaryFile() as named:
        file.write(b"mapped")
        file.flush()
        fcntl.flock(named, fcntl.LOCK_EX)
        print(mmap.mmap(file.fileno(), 0)[:], os.path.exists(named.name))
    shutil.rmtree("notes")
    print(os.path.exists("link"), os.path.lexists("link"))


def pipes():
    print(os.read(0, 3), open(0, closefd=False).read())
    reader, writer = os.pipe()
    print(select.select([reader], [writer], [], 0) == ([], [writer], []))
    os.close(reader)
    try:
        os.write(writer, b"lost")
    except BrokenPipeError as error:
        print(error)
    os.mkfifo("fifo")
    threading.Thread(target=pathlib.Path("fifo").write_text, args=("through a fifo",)).start()
    print(pathlib.Path("fifo").read_text())
    print({subprocess.getoutput("echo a | cat | cat | cat | cat") for _ in range(15)})


def signals():
    heard = []
    signal.signal(signal.SIGUSR1, lambda number, _: heard.append(number))
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    os.kill(os.getpid(), signal.SIGUSR1)
    print(heard, signal.sigpending())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGUSR1])
    print(heard)
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        print("interrupted")
    for number in (signal.SIGTERM, signal.SIGKILL):
        child = subprocess.Popen(["sleep", "20"])
        child.send_signal(signal.SIGSTOP)
        print(os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1]))
        child.send_signal(signal.SIGCONT)
        child.send_signal(number)
        print(child.wait())


def timers():
    def ring(*_):
        raise TimeoutError("rang")

    signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        time.sleep(20)
    except TimeoutError as error:
        print(error)
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.002, 0.002)
    print(sum(os.system("exit 1") >> 8 for _ in range(20)))  # Forks, while signals keep arriving.
    signal.setitimer(signal.ITIMER_REAL, 0)
    start = time.monotonic()
    print(asyncio.run(asyncio.sleep(0.05, "woke")), time.monotonic() - start >= 0.04)


def subprocesses():
    print(subprocess.check_output([sys.executable, "-c", "import json; print(json.dumps([1]))"]))
    print(subprocess.run(["sort"], input="b\na\n", capture_output=True, text=True).stdout)
    pathlib.Path("script").write_text("#!/bin/sh\nexit 7\n")
    os.chmod("script", 0o755)
    print(subprocess.call("./script"))
    try:
        subprocess.run(["sleep", "20"], timeout=0.05)
    except subprocess.TimeoutExpired as error:
        print(error.cmd)
    sys.stdout.flush()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(pool.map(abs, range(-3, 3)))


def threads():
    results = queue.Queue()
    workers = [threading.Thread(target=results.put, args=(n * n,)) for n in range(20)]
    for worker in workers:
        worker.start()
    print(sum(results.get() for _ in workers))
    for _ in range(100):
        worker = threading.Thread(target=int)
        worker.start()
        worker.join()
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        print(list(pool.map(str, range(5))))


def resources():
    resource.setrlimit(resource.RLIMIT_STACK, (2**29, resource.getrlimit(resource.RLIMIT_STACK)[1]))
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
    print(resource.getrlimit(resource.RLIMIT_STACK)[0], resource.getrlimit(resource.RLIMIT_NOFILE))
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > 0, time.process_time() > 0)
    print(len(os.urandom(8)), len(bytearray(50 * 2**20)), len(os.sched_getaffinity(0)) > 0)
    shared = mmap.mmap(-1, 2**20)
    sys.stdout.flush()
    if not os.fork():
        shared[:5] = b"child"
        os._exit(0)
    os.wait()
    print(shared[:5])


def run(topics):
    for topic in topics.split():
        globals()[topic]()
        sys.stdout.flush()


if __name__ == "__main__":
    run(sys.argv[1])
