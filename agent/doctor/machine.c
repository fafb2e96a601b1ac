/* Which record does this machine keep, where others may share the home? */
#include "agent/doctor/doctor.h"
#include "agent/store/host.h"
#include "scanner/base/path.h"
#include "scanner/os/mount.h"
#include "scanner/shell/shell.h"

static void check_second(struct doctor *c, const char *owner, const char *name)
{
	const struct settings *s = &c->settings;
	char *path = path_join(s->usual_state_dir, MACHINE_FILE);
	struct buf word = { 0 };

	check_add(c, CHECK_NOTE,
		  "the home is shared, and %s belongs to the machine %s; this "
		  "one has its own record and revocations, in %s",
		  s->usual_state_dir, owner ? owner : "that next uses it",
		  s->state_dir);
	shell_quote(&word, span_of(path));
	if (owner)
		check_fix(c,
			  "only if that machine is gone, or is this one under "
			  "an old name: stop the watcher, and run: echo %s >%s",
			  name, buf_str(&word));
	buf_release(&word);
	free(path);
}

void check_machine(struct doctor *c)
{
	const struct settings *s = &c->settings;
	const char *type = mount_remote(s->state_dir);
	struct host_name name = host_name(), owner;
	bool claimed = host_owner(s->usual_state_dir, &owner);

	c->name = "filesystem";
	if (!str_eq(s->state_dir, s->usual_state_dir))
		check_second(c, claimed ? owner.s : NULL, name.s);
	else if (claimed)
		check_add(c, CHECK_NOTE,
			  "%s is on %s, and is kept to this machine, %s; any "
			  "other that shares the home has its own record and "
			  "revocations",
			  s->state_dir, type ? type : "a local disk", name.s);
}
