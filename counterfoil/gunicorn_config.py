worker_class = "gthread"
threads = 8
preload_app = True
loglevel = "warning"
control_socket_disable = True
