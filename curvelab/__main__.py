from curvelab.tools.cli import main

main()
