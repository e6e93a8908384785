module, failures = load_submission()
print(*dir(module))
