"""Print the processor seconds that gigatoken takes to encode a file, without its loading.

    python3 time_gigatoken.py VOCABULARY.tiktoken FILE
"""

import sys
import time
from pathlib import Path

import gigatoken  # type: ignore[import-not-found, unused-ignore]

tokenizer = gigatoken.Tokenizer.from_tiktoken(sys.argv[1])
text = Path(sys.argv[2]).read_bytes()
start = time.process_time()
tokenizer.encode(text)
print(time.process_time() - start)
