import { TestEnvironment } from 'jest-environment-node';

const TAIL_LINES = 25;

/** Adds the logs of Skein's programs to a failure, and kills what a file has left running. */
export default class SandboxEnvironment extends TestEnvironment {
  #processes() {
    return this.global.skeinProcesses?.() ?? [];
  }

  handleTestEvent(event) {
    if (event.name !== 'test_done' || event.test.errors.length === 0) return;
    const tails = this.#processes()
      .filter(({ name, running }) => !running || !/\/(etcd|kube-)/.test(name))
      .map((each) => `--- ${each.name}${each.running ? '' : ' (not running)'} ---\n${each.tail(TAIL_LINES)}`);
    if (tails.length > 0) event.test.errors.push({ message: '', stack: `The end of each log:\n${tails.join('\n')}` });
  }

  async teardown() {
    await Promise.all(this.#processes().map((each) => each.dispose()));
    await super.teardown();
  }
}
