#include "agent/notice/routes.h"

#include "scanner/base/path.h"

void say_unreadable(struct composer *c, const char *what)
{
	json_set_str(c->here, "unreadable", what);
	say(&c->user, "BLIND (%s): cannot read %s", c->harness, what);
	say(&c->model, "BLIND: a skill folder, an instruction file or a "
		       "settings file could not be read.");
}

void say_routes(struct composer *c, const struct reach_summary *reach)
{
	static const char *const meanings[] = {
		[VERDICT_DARK] = "it will not load in this session",
		[VERDICT_DUPLICATE] = "more than one skill has that name",
		[VERDICT_GONE] = "it is no longer there",
	};
	size_t count = 0, most = c->resumed ? 1 : LINES_SHOWN;
	const char *shown =
		c->resumed ? json_text(c->here_before, "routes").p : "";

	json_set_str(c->here, "routes", buf_str(&reach->keys));
	EACH (r, reach->routes) {
		if (strstr(shown, r->key.s) || count++ >= most)
			continue;
		say(&c->user, "%s %s: %s:%zu routes to it; %s",
		    verdict_name(r->verdict), r->name, r->file, r->line,
		    r->reason);
		say(&c->model, "%s %s: %s:%zu names this skill, but %s.",
		    verdict_name(r->verdict), plain(r->name),
		    plain(path_base(r->file)), r->line, meanings[r->verdict]);
	}
	if (count > most) {
		say(&c->user,
		    "%zu more; 'skilltrail reach' lists all, with fixes",
		    count - most);
		say(&c->model, "%zu more named skills have such problems.",
		    count - most);
	} else if (count && !c->resumed) {
		say(&c->user,
		    "'skilltrail reach' has the details and any fixes");
	}
	if (reach->unreadable)
		say_unreadable(c, reach->unreadable);
}
