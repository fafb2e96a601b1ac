#include "scanner/tree/ignore.h"

#include "scanner/base/path.h"
#include "scanner/base/rules.h"

static int add_file(void *context, const struct yaml *root)
{
	struct ignore *ignore = context;

	if (yaml_check_keys(root, "folders files") < 0 ||
	    yaml_strings(yaml_get(root, "folders"), &ignore->folders) < 0)
		return -1;
	return yaml_strings(yaml_get(root, "files"), &ignore->files);
}

int ignore_load(struct ignore *ignore, const char *user_dir)
{
	*ignore = (struct ignore){ 0 };
	return rules_load(user_dir, "ignore.yaml", add_file, ignore);
}

void ignore_release(struct ignore *ignore)
{
	strings_release(&ignore->folders);
	strings_release(&ignore->files);
	free(ignore->own);
}

bool ignore_file(const struct ignore *ignore, const char *name)
{
	return !str_eq(name, SKILL_FILE) && strings_match(&ignore->files, name);
}

bool ignore_folder(const struct ignore *ignore, const char *name)
{
	return strings_match(&ignore->folders, name);
}
