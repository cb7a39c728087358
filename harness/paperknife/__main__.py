from paperknife.cli import main

main()
