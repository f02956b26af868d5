from webmill.cli.main import main

main()
