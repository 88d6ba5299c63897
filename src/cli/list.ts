import type { CommandModule } from 'yargs';
import { print, say } from './terminal.js';

export const listCommand: CommandModule = {
  command: 'list',
  describe: "List the project's spiders",
  builder: (yargs) => yargs.example('$0 list', ''),
  async handler() {
    const { Project } = await import('../crawler/executor/project.js');
    const project = Project.around(process.cwd());
    const { spiders, broken } = await project.survey();
    for (const name of spiders.map(({ spider }) => spider.name).toSorted()) print(name);
    for (const line of broken) say(line);
    if (spiders.length === 0) say(`There are no spiders in the "spiders" folder of ${project.root}.`);
  },
};
