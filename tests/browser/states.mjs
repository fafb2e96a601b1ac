// With nothing to show, with very much, and when the page cannot look.

import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { ROOT, address, shell, test } from './dashboard.mjs';

const { HOME, PAGE, PURGE } = process.env;
const name = i => `skill-${`${i}`.padStart(4, '0')}`;

async function anEmptyRecordIsNoPass(page) {
	const advice = {
		'': /Nothing is recorded yet .* skilltrail watch/,
		'skills': /No skill is recorded yet .* skilltrail watch/,
		'lineage': /No source is known/,
		'findings': /There is no skill to examine/,
		'reach': /Could not look: no harness is in use/,
		'nonesuch': /Nothing is at this address/,
	};

	for (const [view, pattern] of Object.entries(advice)) {
		await page.go(address(view));
		await page.says(pattern);
		await page.has('.good', []);
	}
}

async function aThousandSkills(page) {
	const feed = [{ type: 'source', session: 's', kind: 'web', locator: PAGE, text: PURGE }];

	await page.go(address('skills'));
	for (let i = 1; i <= 1000; i++) {
		const path = `${ROOT}/${name(i)}/SKILL.md`;

		mkdirSync(`${ROOT}/${name(i)}`, { recursive: true });
		writeFileSync(path, `---\nname: ${name(i)}\ndescription: Test.\n---\n${i <= 60 ? PURGE : i}\n`);
		if (i <= 60)
			feed.push({ type: 'write', session: 's', path });
	}
	shell('mkdir ~/.codex && skilltrail feed <<<"$1" && skilltrail sync',
		feed.map(e => JSON.stringify(e)).join('\n'));
	await page.comesToSay('1–50 of 1,000');
	await page.has('tbody .skill', Array.from({ length: 50 }, (_, i) => name(i + 1)));
	await page.click('Last');
	await page.has('tbody tr:last-child .skill', [name(1000)]);
	await page.type('/skill-077');
	await page.has('tbody .skill', Array.from({ length: 10 }, (_, i) => name(770 + i)));
	await page.type('x');
	await page.says(/Nothing matches/);
}

async function longListsArePaged(page) {
	await page.go(address(''));
	const newest = await page.texts('tbody .skill');

	await page.click('Older');
	assert.equal(new Set([...newest, ...await page.texts('tbody .skill')]).size, 100);
	await page.go(address('reach'));
	await page.says(/1–50 of 1,000/);
	await page.go(address('lineage', { source: PAGE }));
	await page.says(/Only 40 of 61 nodes are drawn.* 1–50 of 60.* would be quarantined 60 skills/);
}

async function blindnessIsSaid(page) {
	shell('mkdir -p "$ROOT"/1/2/3/4/5/6/7/8/9/10 && skilltrail sync');
	await page.go(address(''));
	await page.comesToSay('not-walked', 'aside');
	await page.says(/^1 warning Not watching/, '#pulse');
	await page.says(/The watcher is not running. The record is as of 2/);
	await page.go(address('reach'));
	await page.says(/Nothing to check: .*there are no routes/);
	writeFileSync(`${HOME}/.codex/config.toml`, '[[not toml');
	await page.click('Look again');
	await page.says(/Could not look: codex: .*config.toml/);
	await page.has('main .good', []);
}

async function aBrokenChainIsOnEveryView(page) {
	shell('sqlite3 "$STATE/store.db" "UPDATE entry SET time = time + 1 WHERE seq = 2"');
	await page.go(address(''));
	await page.click('Verify again');
	await page.has('main .good', []);
	await page.go(address('lineage'));
	await page.says(/The record is broken: /);
}

async function withoutServerOrKey(page) {
	await page.stopServer();
	await page.comesToSay('The server does not answer');
	await page.has('.good, table', []);
	await page.startServer(page.link.port);
	await page.comesToSay('does not accept the key');
	await page.go(page.link.hash);
	await page.has('h1', ['Timeline']);
	await page.run(() => sessionStorage.clear());
	await page.reload();
	await page.settled();
	await page.says(/This tab has no key .* skilltrail serve/);
}

test(anEmptyRecordIsNoPass, aThousandSkills, longListsArePaged, blindnessIsSaid,
	aBrokenChainIsOnEveryView, withoutServerOrKey);
