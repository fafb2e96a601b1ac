#include "agent/config/settings.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/store/machine.h"
#include "scanner/base/clock.h"
#include "scanner/base/dirs.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"

static int read_length(const struct yaml *map, const char *key, int64_t min,
		       int64_t *value)
{
	const struct yaml *node = yaml_get(map, key);

	if (!node)
		return 0;
	if (!clock_parse_length(span_of(node->text), value))
		return yaml_fault(node,
				  "'%s' needs a number and a unit, such as "
				  "50ms, 2s, 5m, 12h or 7d",
				  node->key);
	if (*value < min)
		return yaml_fault(node, "'%s' must be at least %lldms",
				  node->key, (long long)min);
	return 0;
}

static int read_size(const struct yaml *map, const char *key, int64_t *value)
{
	static const char *const units[] = { "B", "K KB KiB k kB", "M MB MiB",
					     "G GB GiB" };
	const struct yaml *node = yaml_get(map, key);
	struct span text = span_of(node ? node->text : NULL);
	size_t digits = strspn(text.p, "0123456789");

	if (!node)
		return 0;
	for (size_t i = 0; i < LEN(units); i++)
		if (span_in(span_trim(span_skip(text, digits)), units[i]) &&
		    span_number(span_take(text, digits), value) &&
		    !__builtin_mul_overflow(*value, INT64_C(1) << 10 * i,
					    value))
			return 0;
	return yaml_fault(node,
			  "'%s' needs a number and a unit, such as 500KB, "
			  "64MB or 2GB",
			  node->key);
}

static int read_choice(const struct yaml *node, const char *off, const char *on,
		       bool *value)
{
	if (!node)
		return 0;
	*value = str_eq(node->text, on);
	if (*value || str_eq(node->text, off))
		return 0;
	return yaml_fault(node, "'%s' must be %s or %s", node->key, off, on);
}

#define BACKENDS "auto, fanotify, inotify or poll"

static bool choose_backend(struct settings *s, const char *name)
{
	static const char *const names[] = { [BACKEND_FANOTIFY] = "fanotify",
					     [BACKEND_INOTIFY] = "inotify",
					     [BACKEND_POLL] = "poll",
					     [BACKEND_AUTO] = "auto" };

	for (enum backend_choice i = 0; i < LEN(names); i++)
		if (str_eq(name, names[i])) {
			s->backend = i;
			return true;
		}
	return false;
}

static int read_backend(struct settings *s, const struct yaml *node)
{
	if (!node || choose_backend(s, node->text))
		return 0;
	return yaml_fault(node, "'backend' must be " BACKENDS);
}

static int read_paths(const struct yaml *node, const char *noun,
		      struct strings *out)
{
	struct strings patterns = { 0 };
	int rc = yaml_strings(node, &patterns);

	for (size_t i = 0; i < patterns.n && rc == 0; i++) {
		char *path = path_expand(NULL, patterns.v[i]);

		if (path)
			PUSH(*out, path);
		else
			rc = yaml_fault(node->items.n ? &node->items.v[i]
						      : node,
					"%s '%s' must start with /, ~/ or a "
					"${VARIABLE} that is set",
					noun, patterns.v[i]);
	}
	strings_release(&patterns);
	return rc;
}

static int read_keys(struct settings *s, const struct yaml *node)
{
	struct strings texts = { 0 };
	struct public_key key;
	int rc = yaml_strings(node, &texts);

	for (size_t i = 0; i < texts.n && rc == 0; i++)
		if (public_key_parse(span_of(texts.v[i]), &key))
			PUSH(s->public_keys, key);
		else
			rc = yaml_fault(node,
					"'%s' is not a key as 'skilltrail "
					"checkpoint --public-key' prints it",
					texts.v[i]);
	strings_release(&texts);
	return rc;
}

/* A watcher that root runs must not take a command from a user's file. */
static int read_command(const struct yaml *root, const char *key, char **value)
{
	const struct yaml *node = yaml_get(root, key);
	const char *command;
	struct stat st;

	if (!node)
		return 0;
	if (yaml_text(root, node->key, &command) < 0)
		return -1;
	if (stat(node->file, &st) < 0 || (st.st_uid && st.st_uid != geteuid()))
		return yaml_fault(node,
				  "'%s' is not taken from a file that "
				  "another user owns",
				  node->key);
	str_set(value, command);
	return 0;
}

static int read_runner(struct runner *r, const struct yaml *map)
{
	if (!map)
		return 0;
	if (yaml_check_keys(map, "runner pairs timeout memory network "
				 "environment mounts") < 0 ||
	    yaml_copy(map, "runner", &r->command) < 0 ||
	    yaml_number(map, "pairs", 2, 100, &r->pairs) < 0 ||
	    read_length(map, "timeout", 100, &r->timeout) < 0 ||
	    read_size(map, "memory", &r->memory) < 0 ||
	    read_choice(yaml_get(map, "network"), "false", "true",
			&r->network) < 0 ||
	    yaml_strings(yaml_get(map, "environment"), &r->environment) < 0 ||
	    read_paths(yaml_get(map, "mounts"), "mount", &r->mounts) < 0)
		return -1;
	if (r->memory < (int64_t)(16 * MIB))
		return yaml_fault(yaml_get(map, "memory"),
				  "'memory' must be at least 16MB");
	return 0;
}

static int read_file(void *context, const struct yaml *root)
{
	struct settings *s = context;

	if (yaml_check_keys(
		    root, "checkpoint_command public_keys replay rebuild_test "
			  "roots depth privacy retention "
			  "retention_size index_above backend settle "
			  "max_delay poll rescan patience max_watches") < 0 ||
	    read_paths(yaml_get(root, "roots"), "root", &s->roots) < 0 ||
	    read_runner(&s->runner, yaml_get(root, "replay")) < 0 ||
	    read_command(root, "checkpoint_command", &s->checkpoint_command) <
		    0 ||
	    read_command(root, "rebuild_test", &s->rebuild_test) < 0 ||
	    read_keys(s, yaml_get(root, "public_keys")) < 0 ||
	    yaml_number(root, "depth", 0, 64, &s->depth) < 0 ||
	    yaml_number(root, "max_watches", 1, INT32_MAX, &s->max_watches) <
		    0 ||
	    read_choice(yaml_get(root, "privacy"), "normal", "strict",
			&s->strict) < 0 ||
	    read_backend(s, yaml_get(root, "backend")) < 0 ||
	    read_length(root, "retention", SECOND, &s->retention) < 0 ||
	    read_size(root, "retention_size", &s->retention_size) < 0 ||
	    read_size(root, "index_above", &s->index_above) < 0 ||
	    read_length(root, "settle", 10, &s->settle) < 0 ||
	    read_length(root, "max_delay", s->settle, &s->max_delay) < 0 ||
	    read_length(root, "patience", SECOND, &s->patience) < 0 ||
	    read_length(root, "poll", 100, &s->poll) < 0 ||
	    read_length(root, "rescan", 100, &s->rescan) < 0)
		return -1;
	s->max_delay = MAX(s->max_delay, s->settle);
	return 0;
}

/* The XDG specification says to ignore a relative path. */
int settings_load(struct settings *s)
{
	const char *backend = getenv("SKILLTRAIL_BACKEND");
	char *file;
	int rc;

	*s = (struct settings){ .depth = 8,
				.backend = BACKEND_AUTO,
				.max_watches = INT32_MAX,
				.settle = 30,
				.max_delay = 2 * SECOND,
				.poll = 2 * SECOND,
				.rescan = 5 * MINUTE,
				.patience = 10 * MINUTE,
				.retention = 7 * DAY,
				.retention_size = 256 * MIB,
				.index_above = 256 * MIB };
	s->runner = (struct runner){ .pairs = 3,
				     .timeout = 5 * MINUTE,
				     .memory = INT64_C(2) << 30 };
	s->usual_state_dir = dirs_state();
	s->config_dir = dirs_config();
	if (!s->usual_state_dir || !s->config_dir)
		return error_fault("HOME must be set to an absolute path");
	s->state_dir = machine_state_dir(s->usual_state_dir);
	if (!s->state_dir)
		return -1;
	/* Outside the state folder, since nothing in there is ever watched. */
	s->hosted_root = xformat("%s-hosted/skills", s->usual_state_dir);
	s->rules_dir = dirs_rules();
	file = path_join(s->config_dir, "config.yaml");
	rc = rules_load_file(file, read_file, s);
	path_split_list(getenv("SKILLTRAIL_ROOTS"), &s->roots);
	if (backend && *backend && !choose_backend(s, backend))
		rc = error_fault("SKILLTRAIL_BACKEND must be " BACKENDS);
	free(file);
	return rc;
}

void settings_release(struct settings *s)
{
	free(s->state_dir);
	free(s->usual_state_dir);
	free(s->config_dir);
	free(s->rules_dir);
	free(s->hosted_root);
	free(s->runner.command);
	strings_release(&s->runner.environment);
	strings_release(&s->runner.mounts);
	free(s->checkpoint_command);
	free(s->rebuild_test);
	free(s->public_keys.v);
	strings_release(&s->roots);
}
