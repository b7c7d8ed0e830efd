"""A consumer that may kill itself at any step. Its effect, adding a row, would show if it happened twice."""

import json
import os
import random
import signal
import sqlite3
import sys

from memhold_client import Memhold

feed, file, seed = sys.argv[1:]
chance = random.Random(seed)
db = sqlite3.connect(file)
db.executescript("PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS log (cursor, change)")


def maybe_die(odds):
    if chance.random() < odds:
        os.kill(os.getpid(), signal.SIGKILL)


class Log:
    def witness(self):
        row = db.execute("SELECT cursor FROM log ORDER BY rowid DESC").fetchone()
        return row and json.loads(row[0])

    def reset(self, cursor):
        self.apply(None, cursor, odds=0.4)

    def apply(self, change, cursor, odds=0.01):
        with db:
            db.execute("INSERT INTO log VALUES (?, ?)", [json.dumps(cursor), json.dumps(change)])
            maybe_die(odds)
        maybe_die(odds)


memory = Memhold().scope("examples", "chat")
consumer = memory.consumer("log", Log(), replay=True) if feed == "memories" else memory.relation_consumer("log", Log())
consumer.start()
consumer.catch_up()
