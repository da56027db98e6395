"""A worker's end of the channel to its grader, and the forking of its siblings."""

import os
import pickle

from autograder.workers.sandboxes import Sandboxes


class Channel:
    """Takes over standard input and output, so that no check can print into the conversation."""

    def __init__(self, siblings: list[int]) -> None:
        """`siblings` are the descriptors of the channels to workers that do not exist yet."""
        self.requests, self._answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)
        self._siblings = siblings
        self.is_sibling = False

    def answer(self, pickled: bytes) -> None:
        """Send one answer."""
        self._answers.write(pickled)
        self._answers.flush()

    def fork_siblings(self, sandboxes: Sandboxes | None) -> None:
        """Fork a spare worker, which forks the next as soon as it is woken.

        This returns in each of them, with the channel and the sandboxes now its own. Call it
        before any of the course's code runs, or they would share the files that it opens.
        """
        while self._siblings:
            if (sandboxes.fork() if sandboxes else os.fork()) != 0:
                for descriptor in self._siblings:
                    os.close(descriptor)
                return
            self.is_sibling = True
            own = self._siblings.pop(0)
            for stream in (self.requests, self._answers):
                os.dup2(own, stream.fileno(), inheritable=False)
            os.close(own)
            try:
                pickle.load(self.requests)
            except (EOFError, OSError):
                os._exit(0)
