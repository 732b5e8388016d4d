import vm from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

const TAIL_LINES = 25;

const { createContext } = vm;

/** In the context that jest would make, each use of a global such as `Object` goes through a hook and a proxy. */
const createPlainContext = () => createContext(vm.constants.DONT_CONTEXTIFY);

/** Lets a file borrow API servers, adds the logs of Skein's programs to a failure, and kills what the file has left. */
export default class SandboxEnvironment extends TestEnvironment {
  /** The sandbox's `TestFile`. */
  #file;

  constructor(config, context) {
    vm.createContext = createPlainContext;
    super(config, context);
    vm.createContext = createContext;
    const { pooled = true } = config.projectConfig.testEnvironmentOptions;
    this.#file = { pool: pooled ? process.env.SKEIN_TEST_POOL : undefined, processes: new Set(), afterwards: [] };
    this.global.skeinTestFile = this.#file;
  }

  handleTestEvent(event) {
    if (event.name !== 'test_done' || event.test.errors.length === 0) return;
    const tails = [...this.#file.processes]
      .filter(({ name, running }) => !running || !/\/(etcd|kube-)/.test(name))
      .map((each) => `--- ${each.name}${each.running ? '' : ' (not running)'} ---\n${each.tail(TAIL_LINES)}`);
    if (tails.length > 0) event.test.errors.push({ message: '', stack: `The end of each log:\n${tails.join('\n')}` });
  }

  async teardown() {
    await Promise.all([...this.#file.processes].map((each) => each.dispose()));
    for (const action of this.#file.afterwards) await action();
    await super.teardown();
  }
}
