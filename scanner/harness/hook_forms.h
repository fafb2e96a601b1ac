/* What skilltrail-hook, which links only libc, knows of the profiles. */
#ifndef HARNESS_HOOK_FORMS_H
#define HARNESS_HOOK_FORMS_H

#include <stdbool.h>

/* The start of the gate's reason, which marks a denial in any form. */
#define DENIAL_REASON "skilltrail: this skill holds content that was revoked"

/*
 * What shows that nobody is reading; see skilltrail-rules(5). Each list is NULL
 * or ends in NULL.
 */
struct headless_signs {
	const char *const *variables, *const *input, *const *transcript;
	/* These are about the process that started the hook. */
	const char *const *program, *const *arguments, *const *valued;
	const char *const *unless;
	bool piped;
};

/* The `notice` key of a profile. Any key may be NULL. */
struct notice_form {
	const char *harness;
	const char *model_key; /* the answer's only key, for the model */
	/* There is no notice if the input has this key as false. */
	const char *first_turn_key;
	/* Unless this key is "default", the session has skills of its own. */
	const char *profile_key;
	/*
	 * For a harness that runs another's hooks: a key of the input, or a
	 * variable, that only its own hooks get.
	 */
	const char *known_by_key, *known_by_variable;
	struct headless_signs headless;
};

/* Made by scripts/notice_forms.sh. The last entry's harness is NULL. */
extern const struct notice_form notice_forms[];

/*
 * Likewise, and ends in NULL: the keys, at any depth of the input, from which a
 * profile's `gate` takes a skill's name or the session's folder.
 */
extern const char *const gate_keys[];

#endif
