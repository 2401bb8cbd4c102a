"""The process that `pool` starts. It answers each job with None or an error, and ends when its input does."""

import gc
import itertools
import os
import pickle
import sys
import traceback
from functools import cache
from pathlib import Path

from plbert.build.pool import IDLE, step_counter
from plbert.build.shards import ShardJob, phonemize_documents, write_shard
from plbert.core.errors import PlbertError
from plbert.core.files import private_stdout
from plbert.text.pipeline import Pipeline


def main() -> None:
    replies, requests = private_stdout(), os.fdopen(0, "rb")
    step = step_counter(Path(sys.argv[1]))
    spec = pickle.load(requests)
    pipeline = cache(lambda: Pipeline(spec))

    def run(job: ShardJob, path: Path, skip: set[int]) -> None:
        steps = itertools.count()

        def may_try() -> bool:
            step[0] = next(steps)
            return step[0] not in skip

        documents, drops = phonemize_documents(job.documents, pipeline(), may_try)
        step[0] = IDLE
        write_shard(path, documents, drops, pipeline().spec.rules.fold)

    # A shard is many small lists, which the garbage collector would scan again and again.
    gc.disable()
    while requests.peek(1):
        reply: Exception | None = None
        try:
            run(*pickle.load(requests))
        except (PlbertError, OSError) as error:
            reply = error
        except Exception:
            reply = PlbertError(f"A worker failed:\n{traceback.format_exc()}")
        replies.write(pickle.dumps(reply))
        gc.collect(1)


if __name__ == "__main__":
    main()
