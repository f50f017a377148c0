"""Debian's WordPress, on PHP's own server. It makes no call to the outside."""

import json
from contextlib import contextmanager
from pathlib import Path

from tests.servers.programs import folder_for, free_port, listens, mariadb, program, run, running

SOURCE = Path("/usr/share/wordpress")
LOGIN_PASSWORD = "loopback-s3cret"
_CONFIG = """<?php
define('DB_NAME', 'site');
define('DB_USER', 'site');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:%(socket)s');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '%(url)s');
define('WP_SITEURL', '%(url)s');
define('WP_ENVIRONMENT_TYPE', 'local'); // or application passwords need HTTPS
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-includes/plugin.php';
add_filter('pre_http_request', fn() => new WP_Error('offline', 'Offline'));
add_filter('pre_wp_mail', fn() => false);
require_once ABSPATH . 'wp-settings.php';
"""
_INSTALL = """<?php
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1';
require ABSPATH . 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Loopback', 'admin', 'admin@example.com', false, '', '%(password)s');
foreach (['default_pingback_flag', 'show_avatars'] as $option) update_option($option, 0);
update_option('ping_sites', '');
update_option('timezone_string', 'Asia/Shanghai');
foreach (['editor', 'author', 'contributor', 'subscriber'] as $role) {
    $id = wp_insert_user(['user_login' => $role, 'user_pass' => '%(password)s', 'role' => $role]);
    $made = WP_Application_Passwords::create_new_application_password($id, ['name' => 'tests']);
    $passwords[$role] = WP_Application_Passwords::chunk_password($made[0]);
}
echo json_encode($passwords);
"""


def is_installed():
    return SOURCE.is_dir() and program("php") and program("mariadbd")


@contextmanager
def started():
    """Its `url`, and the application `passwords` of four users, each named for its role."""
    with folder_for("wordpress") as folder, mariadb(folder) as socket:
        root, port = folder / "site", free_port()
        values = {"socket": socket, "url": f"http://127.0.0.1:{port}", "password": LOGIN_PASSWORD}
        # Links to Debian's files, around a configuration and uploads of its own.
        (root / "wp-content").mkdir(parents=True)
        for name in [*(path.name for path in SOURCE.iterdir()), "wp-content/themes"]:
            if name not in ("wp-config.php", "wp-content"):
                (root / name).symlink_to(SOURCE / name)
        (root / "wp-config.php").write_text(_CONFIG % values)
        (folder / "install.php").write_text(_INSTALL % values)
        (folder / "first.php").write_text(f"<?php define('ABSPATH', '{root}/');")
        php = ("php", "-d", f"auto_prepend_file={folder}/first.php")
        passwords = json.loads(run(*php, folder / "install.php"))
        with running(
            *(*php, "-S", f"127.0.0.1:{port}", "-t", root),
            log=folder / "php.log",
            is_ready=lambda: listens(port),
        ):
            yield {"url": values["url"], "passwords": passwords}
