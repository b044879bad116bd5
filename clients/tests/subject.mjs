export { PathwardenMemoryTool as default } from "pathwarden";
