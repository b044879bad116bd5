#!/bin/sh
# nginx with the root as the alias of LOCATION, beside a site of its own.
# Usage: nginx.sh NGINX LOCATION
cat >"$PATHWARDEN_STATE/nginx.conf" <<END
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
  access_log off;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
  uwsgi_temp_path tmp; scgi_temp_path tmp;
  server { listen $PATHWARDEN_PORT; root /var/www/html; location $2 { alias $PATHWARDEN_ROOT/; } }
}
END
exec "$1" -p "$PATHWARDEN_STATE" -c nginx.conf -e stderr
