"""The program inside an exported bundle, which grades one submission on Gradescope or Autolab."""
