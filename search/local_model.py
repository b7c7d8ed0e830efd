"""The process that runs an ONNX model. Each line in is a JSON list of texts, and each line out is their vectors.

A line out that is a string reports a failure. The process ends with its input, so it never outlives its server.
"""

import os
import select
import sys
import threading
from pathlib import Path

import numpy as np
import orjson

_MOST_TOKENS = 256


def _file(model: str, name: str) -> str:
    if Path(model).is_absolute():
        return str(Path(model, name))
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # Once it is here the hub is not asked again, so the model cannot change under its stored vectors.
    kept = try_to_load_from_cache(model, name)
    return kept if isinstance(kept, str) else hf_hub_download(model, name)


class _Model:
    def __init__(self, model: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(_file(model, "tokenizer.json"))
        # The default model's file pads and cuts at 128 tokens, and it was trained to take 256.
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        path = _file(model, "onnx/model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, text: str) -> object:
        """One text at a time: a quantised model scales by the whole batch, so that texts would colour each other."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)


def _say(reply: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()


def _exit_with_server() -> None:
    """Also in the middle of a download."""
    hang_up = select.poll()
    hang_up.register(sys.stdin, select.POLLHUP)
    hang_up.poll()
    os._exit(0)


def main(name: str, niceness: str) -> None:
    os.nice(int(niceness))
    os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1"}
    threading.Thread(target=_exit_with_server, daemon=True).start()
    try:
        model = _Model(name)
    except Exception as error:
        _say(f"The model could not be loaded: {type(error).__name__}: {str(error).partition(chr(10))[0]}")
        return
    for line in sys.stdin.buffer:
        _say([model.embed(text) for text in orjson.loads(line)])


if __name__ == "__main__":
    main(*sys.argv[1:])
