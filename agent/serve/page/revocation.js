// What revoking a source would do. The page itself changes nothing.

import { account, verdict } from './account.js';
import { ask } from './api.js';
import { h } from './dom.js';
import { badge, choices, command, given, grouped } from './parts.js';
import { commandLine, commandWords } from './shell.js';
import { count, short } from './words.js';

const STEPS_SHOWN = 100;

/** @type {Record<string, string>} */
const MODES = {
	forensic: 'Lists the skills, and blocks nothing.',
	balanced: 'Quarantines the skills that are proven to hold it, and leaves the doubtful in service.',
	strict: 'Quarantines every skill that holds it or seems to.',
};

const PLANNED = new Map([['quarantined', 'to_quarantine'], ['cleaned', 'to_clean']]);

/** @type {Map<string, [Tone, string]>} */
const FATES = new Map([
	['to_quarantine', ['bad', 'would be quarantined']],
	['quarantined', ['bad', 'in quarantine']],
	['to_clean', ['bad', 'would lose lines']],
	['cleaned', ['plain', 'lines were taken out']],
	['spared', ['warn', 'stays, as the source']],
	['not_blocked', ['bad', 'cannot be blocked']],
	['unresolved', ['warn', 'stays, unresolved']],
	['unchecked', ['warn', 'could not be checked']],
	['waived', ['warn', 'stays, waived']],
	['released', ['plain', 'would be released']],
	['listed', ['plain', 'stays, listed']],
	['past', ['plain', 'held it once']],
]);

/**
 * @param {Named} named
 * @param {string | undefined} mode
 * @returns {Answer<Preview>}
 */
export function preview(named, mode) {
	return ask('revocations/preview', { ...named, mode: mode ?? 'balanced' });
}

/**
 * What becomes of each skill.
 * @param {Preview | undefined} p
 * @returns {Fate[]}
 */
export function fates(p) {
	const changed = new Set(p?.changes.map(c => c.path));

	return (p?.skills ?? []).map(({ path, kind, state, error }) => {
		const planned = changed.has(path) ? PLANNED.get(state) : undefined;
		const [tone, text] = FATES.get(planned ?? state) ?? ['warn', state];

		return { path, kind, tone, text, error };
	});
}

/** @param {Preview} p */
function steps(p) {
	const all = p.changes.flatMap(c => [
		...c.actions.map(a => `${a.do} ${short(a.path)}${a.to ? ` → ${short(a.to)}` : ''}`),
		...c.notes, ...c.error ? [c.error] : [],
	]);

	return all.length > 0 && h('details', {}, h('summary', {}, `${count(all.length, 'step')} on the disk`),
		h('ul.plain', {}, all.slice(0, STEPS_SHOWN).map(step => h('li', {}, h('code', {}, step))),
			all.length > STEPS_SHOWN && h('li.dim', {}, 'Without --yes, the command lists them all.')));
}

/**
 * @param {Named} named
 * @param {Preview} p
 */
function revokeCommand({ source, containing, ignore_case: anyCase }, p) {
	const flags = ['--mode', p.mode, '--yes'];

	// A relative path means something else in another directory.
	if (source)
		return commandLine('revoke', p.source.kind === 'file' ? p.source.label : source, ...flags);
	return commandWords('revoke', '--containing', containing ?? '', ...anyCase ? ['-i'] : [], ...flags);
}

/**
 * @param {Named} named
 * @param {string | undefined} mode
 */
export function revocation(named, mode) {
	return h('div.box.padded.stack', {},
		choices('Mode', 'mode', [['forensic', 'Forensic'], ['', 'Balanced'], ['strict', 'Strict']], {}),
		given(preview(named, mode), p => [
			p.id !== null && h('p', {}, h('strong', {}, `Revocation ${p.id} is on record for this source.`),
				p.mode !== (mode ?? 'balanced') && ` It stays ${p.mode} until it is undone.`),
			h('p', {}, MODES[p.mode]),
			verdict(p),
			p.share?.common && h('p', {}, badge('warn', 'warning'),
				` The text is short or common: it is in ${p.share.holders} of `,
				`${count(p.share.items, 'item')}.`),
			h('ul.plain', {}, Array.from(grouped(fates(p), fate => fate.text), ([text, group]) =>
				h('li', {}, badge(group[0].tone, text),
					` ${count(group.length, group.every(f => f.kind === 'skill') ? 'skill' : 'item')}`)),
			!p.skills.length && h('li.dim', {}, 'No skill is known to hold it.')),
			p.changes.flatMap(c => c.warnings).slice(0, STEPS_SHOWN).map(w =>
				h('p', {}, badge('warn', 'warning'), ` ${w.text}`)),
			account(p),
			steps(p),
			command(revokeCommand(named, p)),
			p.id === null
				? h('p.dim', {}, 'Nothing changes until you run it, and it can be undone.')
				: [h('p.dim', {}, 'To take it back:'), command(`skilltrail revoke --undo ${p.id} --yes`)],
		]));
}
