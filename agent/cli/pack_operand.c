#include "agent/cli/pack_operand.h"

#include <unistd.h>

#include "agent/pack/update.h"
#include "agent/store/copy.h"
#include "agent/store/pack_select.h"
#include "scanner/base/log.h"

/* Is the skill the pack's top folder, with others inside? 0 is any skill. */
static bool heads(struct store *s, const struct pack *p, int64_t skill)
{
	EACH (m, p->members)
		if (member_is_top(m) && p->members.n > 1)
			return !skill ||
			       copy_item(s, skill) == copy_item(s, m->skill);
	return false;
}

/* Decides for a text that fits a pack, or several. */
static bool means_pack(const struct invocation *in, struct store *s,
		       const char *cwd, const char *text,
		       const struct pack_operand *p, bool pack_fits)
{
	struct version v = { 0 };
	bool numbered, means;
	int rc = select_version(s, cwd, text, &v, &numbered);

	if (rc == SELECT_UNKNOWN)
		means = true;
	else
		means = p->revision && (pack_fits || rc < 0) &&
			heads(s, p->revision, rc == 0 ? v.skill : 0);
	if (!means && pack_fits && !in->json && p->revision->members.n > 1)
		log_note("'%s' is also a pack; --pack means that", text);
	version_release(&v);
	return means;
}

int operand_pack(const struct invocation *in, struct store *s, const char *text,
		 struct pack_operand *p)
{
	int64_t number;
	char *cwd;
	int rc;

	*p = (struct pack_operand){ 0 };
	if (flag(in, "skill"))
		return flag(in, "pack")
			       ? error_invalid(
					 "give --pack or --skill, not both")
			       : 0;
	/* The API's routes are those of skills. */
	if (in->confined)
		return 0;
	cwd = getcwd(NULL, 0);
	rc = pack_select(s, cwd, text, &p->install, &number);
	if (p->install.install)
		pack_revisions(s, p->install.install, &p->revisions);
	EACH (revision, p->revisions)
		if (!number || revision->number <= number)
			p->revision = revision;
	p->numbered = number;
	if (rc == 0 && !p->revision)
		rc = error_fault("the record has no revision of '%s'", text);
	else if (!flag(in, "pack") &&
		 (rc == SELECT_UNKNOWN ||
		  !means_pack(in, s, cwd, text, p, rc == 0)))
		rc = 0;
	else
		rc = rc < 0 ? pack_select_raise(s, cwd, text) : 1;
	free(cwd);
	return rc;
}

void pack_operand_release(struct pack_operand *p)
{
	pack_release(&p->install);
	packs_release(&p->revisions);
}

void encode_pack_name(json_object *o, const struct pack *p)
{
	json_set_str(o, "pack", p->name);
	json_set_str(o, "source", p->source);
	json_set_str(o, "installer", p->installer);
}

void encode_revision(json_object *o, const struct pack *revision)
{
	json_set_int(o, "number", revision->number);
	json_set_str(o, "revision", revision->revision);
	json_set_str(o, "commit", revision->commit);
	json_set_time(o, "time", revision->time);
}
