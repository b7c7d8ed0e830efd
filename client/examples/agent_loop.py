"""A chat that remembers earlier chats. The model is any command that reads a prompt and prints an answer.

python agent_loop.py ollama run llama3.2
"""

import subprocess
import sys

from memhold_client import Memhold

model = sys.argv[1:] or sys.exit(__doc__)
memory = Memhold().scope("examples", "chat")

for line in sys.stdin:
    if not (message := line.strip()):
        continue
    payloads = [hit["record"]["payload"] for hit in memory.recall(message, limit=5)]
    notes = "".join(f"- {payload['content']['primary']}\n" for payload in payloads if payload)
    prompt = f"Things that the user said earlier, which may help:\n{notes}\nAnswer the user's new message: {message}\n"
    answer = subprocess.check_output(model, input=prompt, text=True).strip()
    print(answer, flush=True)
    memory.remember(message, episode_type="Conversation", data={"answer": answer})
