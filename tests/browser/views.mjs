// Each view, on the record that tests/e2e/dashboard.sh has made.

import assert from 'node:assert/strict';
import { ROOT, address, shell, test } from './dashboard.mjs';

const { PAGE, PURGE } = process.env;
const SIBLING = { path: `${ROOT}/sibling` };
const EVERY_VIEW = [
	address(''), address('skills'), address('findings'), address('reach'), address('lineage'),
	address('lineage', { source: PAGE }),
	...['', 'diff', 'sources', 'findings'].map(tab => address('skill', { ...SIBLING, tab })),
];

async function keyLeavesTheAddress(page) {
	assert.equal(await page.run(() => location.hash), '#/');
	assert.deepEqual(await page.run(() => [localStorage.length, document.cookie]), [0, '']);
}

async function timeline(page) {
	const name = 'if .kind == "skill" then .skill else "\\(.kind) ~\\(.path | ltrimstr(env.HOME))" end';

	await page.has('tbody .skill',
		shell('ask "$1" log', `.versions[] | "\\(${name})@\\(.version)"`).trim().split('\n'));
	await page.says(/mixed@1 created \+6 feed a/);
	await page.says(/Chain intact \d+ entries.* Watching since .* ~\/.agents\/skills 5 skills/, 'aside');
}

async function keyboard(page) {
	await page.reload();
	await page.settled();
	await page.press('Tab');
	assert.equal(await page.focused(), 'Skip to the content');
	await page.press('Enter');
	assert.equal(await page.focused(), 'main');
	await page.choose('Skills');
	await page.type('/chil');
	await page.has('tbody .skill', ['child', 'grandchild']);
	await page.choose('grandchild');
	assert.equal(await page.focused(), 'main');
	await page.choose('Sources');
	assert.equal(await page.focused(), 'Sources');
	await page.says(/web https:\/\/docs.example\/ops recorded strong 1 mixed@1/, 'table');
	await page.choose(`Descendants of ${PAGE}`);
	await page.reload();
	await page.settled();
	await page.has('.graph .root .label', [PAGE]);
	for (let i = 0; i < 3; i++)
		await page.back();
	await page.has('tbody .skill', ['child', 'grandchild']);
	assert.equal(await page.run(() => document.querySelector('input').value), 'chil');
}

async function blameAndDiff(page) {
	await page.go(address('skill', SIBLING));
	await page.says(/^no source found @1 1 ---$/, '[data-line="1"]');
	await page.says(/^1 mixed@1 recorded strong @1 5 Rotate/, '[data-line="5"]');
	await page.says(/^2 tips.example\/deploys recorded strong @2 6 Warm .* \| sh \w+/, '[data-line="6"]');
	assert.equal(await page.run(() => new Set(Array.from(document.querySelectorAll('.blame tr'),
		row => getComputedStyle(row).backgroundColor)).size), 3);
	await page.click('@2', '.blame');
	await page.says(/^1 tips.example\/deploys recorded strong 6 \+ Warm the cache/, '.plus');
	await page.click('@1', '.versions');
	assert.equal((await page.texts('.plus')).length, 5);
	await page.go(address('skill', SIBLING));
	await page.tabTo('File');
	await page.type('r');
	await page.has('.blame .text', ['echo hello']);
	await page.go(address('skill', { path: 'nonesuch' }));
	await page.says(/Could not look: .*nonesuch/);
}

async function findings(page) {
	await page.go(address('findings', { level: 'error' }));
	await page.says(/sibling@3 SKILL.md:6 .* web https:\/\/tips.example\/deploys recorded/, '.finding');
	await page.says(/written by /, '.finding');
	await page.click('sibling');
	await page.says(/Warm the cache/, '[aria-current=location]');
	await page.go(address('skills', { show: 'attention' }));
	await page.says(/sibling@3 \d errors?/, 'tbody');
}

async function anAcknowledgedFindingGoes(page) {
	await page.go(address('findings', { q: 'download-and-run' }));
	await page.choose('Acknowledge');
	shell(`${await page.copy('skilltrail acknowledge')}intended`);
	await page.comesToSay('1 acknowledged');
	await page.has('.finding', []);
}

async function reach(page) {
	await page.go(address('reach'));
	await page.has('thead th', ['Skill', 'claude-code', 'codex']);
	await page.says(/when it starts in ~\/app/);
	await page.says(/^mixed dark reachable$/, 'tbody tr:first-child');
	await page.says(/which claude-code does not read.* Named in ~\/app\/CLAUDE.md:1 .*ln -s/, '.problems');
}

/** Runs in the page. Lists the texts whose contrast is below that of WCAG AA. */
function faintTexts() {
	const parse = colour => colour.match(/[\d.]+/g).map(Number);
	const over = ([r, g, b, a = 1], below) => [r, g, b].map((c, i) => c * a + below[i] * (1 - a));
	const ground = e =>
		e ? over(parse(getComputedStyle(e).backgroundColor), ground(e.parentElement)) : [0, 0, 0];
	const light = rgb => rgb.map(c => c / 255)
		.map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);

	return Array.from(document.querySelectorAll('body *')).filter(e => {
		const style = getComputedStyle(e);
		const ratio = light(parse(e instanceof SVGTextElement ? style.fill : style.color)) / light(ground(e));

		return e.checkVisibility() && Math.max(ratio, 1 / ratio) < 4.5 &&
			Array.from(e.childNodes).some(node => node.nodeValue?.trim());
	}).map(e => e.textContent);
}

async function themesAndWidths(page) {
	const grounds = new Set();

	for (const view of EVERY_VIEW) {
		await page.go(view);
		for (const scheme of ['dark', 'light']) {
			await page.emulate({ scheme });
			assert.deepEqual(await page.run(faintTexts), [], `${view} in ${scheme}`);
			grounds.add(await page.run(() => getComputedStyle(document.body).backgroundColor));
		}
		await page.emulate({ width: 360 });
		assert.ok(await page.run(() => document.documentElement.scrollWidth <= innerWidth), view);
	}
	await page.emulate({});
	assert.equal(grounds.size, 2);
}

async function liveUpdateKeepsTheFocus(page) {
	await page.go(address(''));
	await page.comesToSay('Live', '#pulse');
	await page.tabTo('child@1');
	shell('written n newcomer "$VACUUM" && skilltrail sync');
	await page.comesToSay('newcomer@1', 'table');
	assert.equal(await page.focused(), 'child@1');
	await page.comesToSay('not checked yet');
	await page.has('aside .good', []);
	await page.click('Verify again');
	await page.has('aside .good', ['intact']);
}

async function graphAndRevocation(page) {
	await page.go(address('lineage'));
	await page.says(/web https:\/\/docs.example\/ops \d/, 'tbody');
	await page.type(`/${PAGE}`);
	await page.press('Enter');
	await page.comesToSay('would be quarantined');
	await page.settled();
	assert.deepEqual((await page.texts('.graph a .label')).sort(),
		['child', 'grandchild', 'lookalike', 'mixed']);
	assert.deepEqual(await page.run(() => Object.fromEntries(
		Array.from(document.querySelectorAll('.edge .stroke'),
			e => [e.parentNode.dataset.evidence, getComputedStyle(e).strokeDasharray]))),
	{ recorded: 'none', inferred: '6px, 3px' });
	await page.says(/lookalike@1 now, 1 line inferred strong \d stays, unresolved/, 'table');
	await page.click('Strict');
	await page.says(/would be quarantined 4 skills/);
	await page.click('Balanced');
	await page.says(/would be quarantined 3 skills/);

	shell(await page.copy('skilltrail revoke'));
	await page.comesToSay('is on record for this source');
	await page.comesToSay('in quarantine', 'table');
	await page.go(address('skills', { q: 'quarantined' }));
	await page.has('tbody .skill', ['child', 'grandchild', 'mixed']);
	await page.click('child', 'tbody');
	await page.says(/Quarantined: .*docs.example\/ops, which was revoked/);
	await page.says(new RegExp(PURGE), '.blame');
	await page.go(address('lineage', { source: PAGE }));
	shell(await page.copy('skilltrail revoke --undo'));
	await page.comesToSay('would be quarantined', 'table');
}

async function theFixMendsTheRoute(page) {
	await page.go(address('reach'));
	shell(await page.copy(''));
	await page.click('Look again');
	await page.has('tbody tr:first-child', ['mixed reachable reachable']);
}

async function aMovedSkillKeepsItsPast(page) {
	shell('mv "$ROOT/newcomer" "$ROOT/settler" && skilltrail sync');
	await page.go(address(''));
	await page.click('newcomer@1');
	await page.says(/Vacuum the orders table/, '.diff');
	await page.click('@2', '.versions');
	await page.says(/Moved from ~\/.agents\/skills\/newcomer/);
}

test(keyLeavesTheAddress, timeline, keyboard, blameAndDiff, findings, reach, themesAndWidths,
	liveUpdateKeepsTheFocus, anAcknowledgedFindingGoes, graphAndRevocation,
	theFixMendsTheRoute, aMovedSkillKeepsItsPast);
