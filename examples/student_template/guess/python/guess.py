import sys

secret = int(sys.argv[1])
