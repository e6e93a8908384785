"""The process that grades the site's queue, and the server's end of it."""
