"""What a supervisor starts: `python -m wikiwright.workers.processes.child MODULE:FUNCTION`.

Settings arrive on standard input, which keeps passwords out of process lists. The end of that
input is the request to stop, so a child never outlives its supervisor, however that one dies.
"""

import gc
import json
import logging
import os
import signal
import sys
import threading
import time
from pkgutil import resolve_name

from wikiwright.errors import RestartError, WikiwrightError
from wikiwright.settings import Settings

# The exit status that says: restarting won't help, and standard output has the reason.
GAVE_UP = 3
STOP_SECONDS = 10


def main() -> None:
    # Ctrl-C reaches the whole process group. The supervisor decides the order of stopping.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # NumPy's threads would spin for a tenth of a second after each of the embedder's products.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # A job makes thousands of short-lived objects, and hardly any cycles.
    gc.set_threshold(20_000)
    last_words = os.dup(1)
    os.dup2(2, 1)
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("wikiwright").setLevel(logging.INFO)
    # It repeats each failed attempt to reconnect, and the outage is reported anyway.
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
    stop = threading.Event()
    status = 0
    try:
        settings = Settings(**json.loads(sys.stdin.readline()))
        threading.Thread(target=_stop_at_end_of_input, args=[stop], daemon=True).start()
        resolve_name(sys.argv[1])(settings, stop)
    except WikiwrightError as error:
        os.write(last_words, str(error).encode(errors="replace")[:4000])
        status = 1 if isinstance(error, RestartError) else GAVE_UP
    except BaseException:
        logging.exception("Stopped by an unexpected error.")
        status = 1
    sys.stdout.flush()
    # An ordinary exit would wait for threads that are in the middle of a model call.
    os._exit(status)


def _stop_at_end_of_input(stop: threading.Event) -> None:
    while os.read(0, 1):
        pass
    stop.set()
    time.sleep(STOP_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    main()
