worker_class = "gthread"
threads = 8
loglevel = "warning"
control_socket_disable = True
