#include "scanner/base/dirs.h"

#include "scanner/base/path.h"

static char *xdg_dir(const char *variable, const char *otherwise)
{
	const char *base = getenv(variable);
	char *dir =
		path_absolute(NULL, base && base[0] == '/' ? base : otherwise);
	char *ours = dir ? path_join(dir, "skilltrail") : NULL;

	free(dir);
	return ours;
}

char *dirs_state(void)
{
	return xdg_dir("XDG_STATE_HOME", "~/.local/state");
}

char *dirs_config(void)
{
	return xdg_dir("XDG_CONFIG_HOME", "~/.config");
}

char *dirs_rules(void)
{
	char *config = dirs_config();
	char *rules = config ? path_join(config, "rules") : NULL;

	free(config);
	return rules;
}
