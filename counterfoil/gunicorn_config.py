worker_class = "counterfoil.buffering.Worker"
threads = 8  # Each keeps a database connection.
keepalive = 75  # Seconds. Longer than a proxy keeps an idle connection, so it never reuses one as it closes.
loglevel = "warning"
control_socket_disable = True
