from tenshot.cli.main import main

main()
