"""Have cron, systemd or EventBridge start runs."""
