/* What skilltrail-hook, which links only libc, knows of the profiles. */
#ifndef HARNESS_HOOK_FORMS_H
#define HARNESS_HOOK_FORMS_H

/* The start of the gate's reason, which marks a denial in any form. */
#define DENIAL_REASON "skilltrail: this skill holds content that was revoked"

/* The `notice` key of a profile. Either key may be NULL. */
struct notice_form {
	const char *harness;
	const char *model_key; /* the answer's only key, for the model */
	/* There is no notice if the input has this key as false. */
	const char *first_turn_key;
};

/* Made by scripts/notice_forms.sh. The last entry's harness is NULL. */
extern const struct notice_form notice_forms[];

#endif
