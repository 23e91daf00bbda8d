"""Mill grinds for a moment. With an argument, it hangs."""
import faulthandler
import sys
import threading
import time


def grind(rounds):
    total = 0
    for i in range(rounds):
        total += i * i
    return total


def sift(depth):
    return grind(200_000) if depth == 0 else sift(depth - 1)


def main():
    if len(sys.argv) > 1:
        threading.Thread(target=time.sleep, args=(20,), name="miller", daemon=True).start()
        faulthandler.dump_traceback_later(0.3, repeat=True)
        time.sleep(20)
    grind(600_000)
    sift(2)


main()
