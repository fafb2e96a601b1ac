/* Operands that may name a skill or a pack. */
#ifndef CLI_PACK_OPERAND_H
#define CLI_PACK_OPERAND_H

#include "agent/cli/command.h"
#include "agent/store/label.h"

#define FLAG_PACK                                                      \
	{                                                              \
		"pack", NULL, "the name is a pack's, not a skill's", 0 \
	}
#define FLAG_SKILL                                                      \
	{                                                               \
		"skill", NULL, "the name is a skill's, not a pack's", 0 \
	}

struct pack_operand {
	struct pack install;	     /* its latest state */
	struct packs revisions;	     /* oldest first, and never empty */
	const struct pack *revision; /* the one named, or else the newest */
	bool numbered;		     /* one was named */
};

/*
 * Returns 1 if the text means a pack, 0 if it is to be read as a skill, or -1.
 * A name that is both means the skill, unless that is the pack's top folder and
 * has other skills inside; --pack and --skill decide. Release `p` either way.
 */
int operand_pack(const struct invocation *in, struct store *s, const char *text,
		 struct pack_operand *p);
void pack_operand_release(struct pack_operand *p);

/* Sets "pack", "source" and "installer". */
void encode_pack_name(json_object *o, const struct pack *p);

/* Sets "number", "revision", "commit" and "time". */
void encode_revision(json_object *o, const struct pack *revision);

#endif
